#include "api/inference.h"

#include "api/advice.h"
#include "api/run.h"

#include <omp.h>
#include <string.h>

static bool estimates_power(const rec_solver *solver, enum purpose purpose) {
  return !solver->has_own_power &&
         (purpose == TO_SOLVE || (purpose == TO_PLAN && solver->power_is_auto));
}

bool wants_fit(const rec_solver *solver, enum purpose purpose) {
  return purpose != TO_SIMULATE && (estimates_power(solver, purpose) || solver->options.fits_bias ||
                                    solver->options.fits_noise);
}

rec_status check_fit(const rec_solver *solver, const struct model *model, enum purpose purpose) {
  const struct options *options = &solver->options;
  if (!wants_fit(solver, purpose)) {
    return REC_OK;
  }
  const bool of_power = estimates_power(solver, purpose);
  const char *flag = of_power ? "--power auto, the default without a spectrum," : "--fit";
  const char *remedy = of_power ? "give --power or --power-law" : "remove --fit";
  if (model->form != FORM_LINEAR) {
    return BAD_INPUT("%s needs the linear model, and not the %s one; %s", flag, model_name(model),
                     remedy);
  }
  if (options->method >= METHOD_LBFGS || solver->problem.input[INPUT_INITIAL].kind != SOURCE_NONE) {
    return BAD_INPUT("%s needs --method cg, and so no --initial; use that, or %s", flag, remedy);
  }
  if (solver->problem.noise_spectrum.rows > 0) {
    return BAD_INPUT("%s cannot be used with --noise-power; %s", flag, remedy);
  }
  if (of_power && options->fits_bias) {
    return BAD_INPUT("the data show only bias^2 P, so --fit bias cannot be told from --power auto; "
                     "give --power, or fix --bias");
  }
  if (options->fits_bias && model->mean != 0) {
    return BAD_INPUT("--fit bias uses the data's fluctuations alone, so it takes no --mean other "
                     "than free or 0; use one of those");
  }
  return REC_OK;
}

rec_status inference_before(rec_solver *solver, struct controls *controls) {
  if (!wants_fit(solver, TO_SOLVE)) {
    return REC_OK;
  }
  struct fit *fit = &solver->fit;
  *fit = (struct fit){!solver->has_own_power, solver->options.fits_bias, solver->options.fits_noise,
                      .seed = (uint64_t)solver->options.seed};
  solver->state.prior_is_current = false; /* the fit's is not that of the options */
  TRY(fit_run(fit, &solver->state, &solver->problem, controls,
              controls->warm_start && solver->problem.spectrum.rows > 0));
  controls->warm_start = true;
  TRY(keeper_status(controls->keeper));
  if (fit->stop == REC_STOP_CANCELLED) { /* the checkpoint must stay that of the fit */
    controls->max_iterations = 0;
    controls->keeper = NULL;
  }
  return REC_OK;
}

static void check_measured(struct report *report, const char *name, double value, double error) {
  if (error > fabs(value) / 3) {
    append(report_new_note(report), NOTE_BYTES,
           "the data hardly measure the %s (%.2g +- %.2g), and allow 0; the field and its errors "
           "take it as known, so give it and drop it from --fit if you can",
           name, value, error);
  }
}

static void report_fit(rec_solver *solver) {
  struct report *report = &solver->report;
  const struct fit *fit = &solver->fit;
  report->fit_rounds = fit->rounds;
  report->bias = fit->of_bias ? solver->problem.model.bias : NAN;
  report->bias_error = fit->bias_error;
  report->noise_factor = fit->of_noise ? solver->problem.model.noise_factor : NAN;
  report->noise_factor_error = fit->noise_factor_error;
  check_measured(report, "bias", report->bias, report->bias_error);
  check_measured(report, "noise factor", report->noise_factor, report->noise_factor_error);
  report->stop = fit->stop == REC_STOP_CONVERGED ? report->stop : fit->stop;
  report->converged = report->stop == REC_STOP_CONVERGED;
}

static struct controls draw_controls(const rec_solver *solver) {
  struct controls controls = solver->run.controls;
  controls.phase = REC_PHASE_DRAW;
  controls.callback = solver->callback;
  controls.context = solver->callback_context;
  controls.max_iterations = solver->options.max_iterations;
  controls.ends_work = solver->sampling.count + 1 == solver->options.samples;
  return controls;
}

rec_status inference_after(rec_solver *solver) {
  struct state *state = &solver->state;
  struct report *report = &solver->report;
  if (solver->fit.rounds > 0) {
    report_fit(solver);
  }
  if (state->workspace.layout.diagnoses) {
    keep_residual(state);
  }
  if (state->workspace.layout.draws) {
    sampling_begin(&solver->sampling, state, (uint64_t)solver->options.seed);
  }
  if (!state->workspace.layout.diagnoses || report->stop == REC_STOP_CANCELLED ||
      report->stop == REC_STOP_FAILED) {
    return REC_OK;
  }
  struct controls controls = draw_controls(solver);
  controls.tolerance = fmax(controls.tolerance, 1e-2);
  controls.keeper = NULL;
  rec_stop stop = REC_STOP_NONE;
  TRY(diagnose(&solver->diagnostics, &solver->sampling, state, &controls, report->mean, &stop));
  report->stop = stop == REC_STOP_CANCELLED ? stop : report->stop;
  report->converged = report->stop == REC_STOP_CONVERGED;
  report->seconds = omp_get_wtime() - solver->start_time;
  report->ffts = (double)state->workspace.engine.ffts;
  return REC_OK;
}

static rec_status draw_sample(rec_solver *solver) {
  struct report *report = &solver->report;
  struct keeper *keeper = solver->run.controls.keeper;
  restores(keeper, PART_SAMPLES);
  TRY(keeper_status(keeper));
  report->samples = (double)solver->sampling.count;
  const struct controls controls = draw_controls(solver);
  const int64_t earlier = solver->sampling.count;
  const double start = omp_get_wtime();
  rec_stop stop = REC_STOP_NONE;
  const rec_status status = sampling_next(&solver->sampling, &solver->state, &controls, &stop);
  solver->has_sample = solver->sampling.count > earlier;
  report->samples = (double)solver->sampling.count;
  report->approximate = solver->problem.model.form != FORM_LINEAR;
  report->seconds += omp_get_wtime() - start;
  report->ffts = (double)solver->state.workspace.engine.ffts;
  TRY(status);
  TRY(keeper_status(keeper));
  TRY(keeper && solver->has_sample ? checkpoint_keep_sample(&solver->checkpoint, earlier) : REC_OK);
  if (stop == REC_STOP_CONVERGED) {
    return REC_OK;
  }
  report->stop = stop;
  report->converged = 0;
  explain_stop(solver, solver->sampling.run.progress.iteration);
  return FAIL(REC_STOPPED_EARLY, "sample %lld: %s", (long long)earlier + 1, rec_error());
}

static rec_status replay_sample(rec_solver *solver) {
  solver->has_sample = false;
  TRY(checkpoint_replay_sample(&solver->checkpoint));
  solver->has_sample = true;
  solver->report.samples = (double)solver->checkpoint.samples_replayed;
  return REC_OK;
}

rec_status rec_sample(rec_solver *solver) {
  REQUIRE(solver);
  if (solver->result != RESULT_FIELD || !solver->state.workspace.layout.draws) {
    return BAD_INPUT("there is no solve to sample around; set the option \"samples\" above 0, and "
                     "call rec_solve first");
  }
  engine_enter(&solver->state.workspace.engine, solver->stream);
  const bool replays = solver->checkpoint.samples_replayed < solver->checkpoint.samples_to_replay;
  return leave_engine(solver, replays ? replay_sample(solver) : draw_sample(solver));
}

const double *rec_column(const rec_solver *solver, const char *name, int64_t *rows) {
  if (!solver || !name || !rows || solver->result != RESULT_FIELD) {
    return NULL;
  }
  const struct fit *fit = &solver->fit;
#define BAND_ROW(column) {"band_" #column, solver->diagnostics.column, solver->diagnostics.rows},
  const struct {
    const char *name;
    const double *values;
    int rows;
  } columns[] = {{"power_k", fit->k, fit->rows},
                 {"power", fit->power, fit->rows},
                 {"power_error", fit->power_error, fit->rows},
                 BAND_COLUMNS(BAND_ROW)};
  for (int i = 0; i < COUNT_OF(columns); i++) {
    if (strcmp(name, columns[i].name) == 0 && columns[i].rows > 0) {
      *rows = columns[i].rows;
      return columns[i].values;
    }
  }
  return NULL;
}
