#include "api/inference.h"

#include "report/advice.h"

#include <omp.h>

/* Band powers are averages over many modes, which need no closer solves than this. */
static const double tolerance_of_diagnostics = 1e-2;

rec_status inference_before(rec_solver *solver, struct controls *controls) {
  if (!wants_fit(&solver->request, TO_SOLVE)) {
    return REC_OK;
  }
  struct request *request = &solver->request;
  struct assembly *assembly = &solver->assembly;
  struct fit *fit = &assembly->fit;
  if (fit->stop != REC_STOP_CONVERGED) { /* else the run has turned to double after its fit */
    *fit = (struct fit){.of_power = !request->has_own_power,
                        .of_bias = request->options.fits_bias,
                        .of_noise = request->options.fits_noise,
                        .seed = (uint64_t)request->options.seed};
  }
  fit->marginal.minimiser = assembly->minimiser;
  fit->marginal.posterior = &assembly->posterior;
  fit->marginal.vectors = &assembly->fit_vectors;
  TRY(fit_run(fit, &request->problem, controls,
              controls->warm_start && request->problem.spectrum.rows > 0));
  controls->warm_start = true;
  TRY(checkpointer_status(controls->checkpointer));
  if (fit->stop == REC_STOP_CANCELLED) { /* the checkpoint must stay that of the fit */
    controls->max_iterations = 0;
    controls->checkpointer = NULL;
  }
  return REC_OK;
}

static struct controls draw_controls(const rec_solver *solver) {
  struct controls controls = solver->assembly.run.controls;
  controls.phase = REC_PHASE_DRAW;
  controls.callback = solver->callback;
  controls.context = solver->callback_context;
  controls.max_iterations = solver->request.options.max_iterations;
  controls.ends_work = solver->assembly.sampling.count + 1 == solver->request.options.samples;
  return controls;
}

rec_status inference_after(rec_solver *solver) {
  struct assembly *assembly = &solver->assembly;
  struct report *report = &solver->report;
  if (solver->assembly.fit.rounds > 0) {
    report_fit(report, &assembly->fit, &solver->request.problem.model);
  }
  if (assembly->layout.diagnoses) {
    diagnostics_keep_residual(&assembly->diagnostics, assembly->minimiser);
  }
  if (assembly->layout.posterior.samples) {
    sampling_begin(&assembly->sampling, assembly->minimiser,
                   (uint64_t)solver->request.options.seed);
  }
  if (!assembly->layout.diagnoses || report->stop == REC_STOP_CANCELLED ||
      report->stop == REC_STOP_FAILED) {
    return REC_OK;
  }
  struct controls controls = draw_controls(solver);
  controls.tolerance = fmax(controls.tolerance, tolerance_of_diagnostics);
  controls.checkpointer = NULL;
  rec_stop stop = REC_STOP_NONE;
  TRY(diagnose(&assembly->diagnostics, &assembly->sampling, &controls, report->mean, &stop));
  report->stop = stop == REC_STOP_CANCELLED ? stop : report->stop;
  report->converged = report->stop == REC_STOP_CONVERGED;
  report->seconds = omp_get_wtime() - solver->start_time;
  report->ffts = (double)assembly->workspace.engine.ffts;
  return REC_OK;
}

static rec_status draw_sample(rec_solver *solver) {
  struct report *report = &solver->report;
  struct checkpointer *checkpointer = solver->assembly.run.controls.checkpointer;
  restores(checkpointer, PART_SAMPLES);
  TRY(checkpointer_status(checkpointer));
  report->samples = (double)solver->assembly.sampling.count;
  const struct controls controls = draw_controls(solver);
  const int64_t earlier = solver->assembly.sampling.count;
  const double start = omp_get_wtime();
  rec_stop stop = REC_STOP_NONE;
  const rec_status status = sampling_next(&solver->assembly.sampling, &controls, &stop);
  solver->has_sample = solver->assembly.sampling.count > earlier;
  report->samples = (double)solver->assembly.sampling.count;
  report->approximate = !is_linear(&solver->request.problem.model);
  report->seconds += omp_get_wtime() - start;
  report->ffts = (double)solver->assembly.workspace.engine.ffts;
  TRY(status);
  TRY(checkpointer_status(checkpointer));
  TRY(checkpointer && solver->has_sample ? checkpoint_keep_sample(&solver->checkpoint, earlier)
                                         : REC_OK);
  if (stop == REC_STOP_CONVERGED) {
    return REC_OK;
  }
  report->stop = stop;
  report->converged = 0;
  explain_stop(report, &solver->assembly, solver->assembly.sampling.run.progress.iteration);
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
  if (solver->result != RESULT_FIELD || !solver->assembly.layout.posterior.samples) {
    return BAD_INPUT("there is no solve to sample around; set the option \"samples\" above 0, and "
                     "call rec_solve first");
  }
  enter_engine(solver);
  const bool replays = solver->checkpoint.samples_replayed < solver->checkpoint.samples_to_replay;
  return leave_engine(solver, replays ? replay_sample(solver) : draw_sample(solver));
}
