#include "api/inference.h"

#include "api/chains.h"
#include "inference/joint/hidden_points.h"
#include "report/advice.h"
#include "report/chains.h"
#include "report/gravity.h"
#include "report/points.h"
#include "report/sets.h"
#include "report/warnings.h"
#include "setup/fitted_numbers.h"

#include <omp.h>

/* Band powers are averages over many modes, which need no closer solves than this. */
static const double tolerance_of_diagnostics = 1e-2;

/* In the tolerance, which is a share of the field's rms and so more than one of the trend's errors.
 */
static const double accuracy_of_trend = 0.1;

/* Its errors are NaN until the fit settles. */
static struct estimate new_estimate(const struct request *request,
                                    const struct automatic *automatic) {
  struct estimate estimate = {.of_power = !request->has_own_power,
                              .of_bias = request->options.fits_bias,
                              .of_noise = request->options.fits_noise,
                              .of_sigma = automatic->sigma,
                              .of_anisotropy = automatic->anisotropy,
                              .seed = (uint64_t)request->options.seed,
                              .bias_error = NAN,
                              .noise_factor_error = NAN,
                              .sigma_bound = NAN};
  for (int i = 0; i < MOST_NODES; i++) {
    estimate.power_error[i] = NAN;
  }
  for (int i = 0; i < COUNT_OF(estimate.anisotropy_error); i++) {
    estimate.anisotropy_error[i] = NAN;
  }
  return estimate;
}

static rec_status run_fit(rec_solver *solver, const struct fit_context *context) {
  struct assembly *assembly = &solver->assembly;
  struct problem *problem = context->problem;
  const bool warm = context->controls->warm_start && problem->spectrum.rows > 0;
  for (struct request *set = &solver->request; set; set = set->next_set) {
    if (set->problem.sigma_is_fitted && set->data_range > 0) {
      set->problem.model.noise_factor = set->data_range;
    }
  }
  assembly->fit.marginal.vectors = &assembly->fit_vectors;
  const struct mcmc_layout *mcmc = &assembly->layout.mcmc;
  const rec_status status =
      mcmc->fits ? chain_fit_run(&assembly->sampler, context, solver->request.options.step_error,
                                 mcmc->chains > 0)
      : assembly->layout.fits_jointly ? joint_fit_run(&assembly->joint_fit, context)
      : assembly->layout.fits_covariance
          ? covariance_fit_run(&assembly->covariance_fit, context, warm)
          : fit_run(&assembly->fit, context, warm);
  problem->revision++; /* the next run starts from the options again */
  TRY(status);
  return checkpointer_status(context->controls->checkpointer);
}

static rec_status settle_trend(const struct fit_context *context) {
  struct trend *trend = &context->problem->trend;
  if (trend->degree == 0) {
    return REC_OK;
  }
  TRY(trend_fit_run(context->trend, context->minimiser, context->posterior, trend,
                    accuracy_of_trend * context->controls->tolerance));
  context->minimiser->can_resume = false;
  if (context->trend->is_optional &&
      !trend_is_significant(context->trend, trend_terms(trend->degree, &context->problem->grid))) {
    *trend = (struct trend){0};
  }
  return REC_OK;
}

static rec_status run_validation(struct validation *validation, const struct fit_context *context) {
  const struct trend of_all_data = context->problem->trend;
  const rec_status status =
      (context->posterior->joint ? validate_points : validate)(validation, context);
  context->problem->trend = of_all_data;
  return status;
}

rec_status inference_before(rec_solver *solver, struct controls *controls) {
  struct request *request = &solver->request;
  struct assembly *assembly = &solver->assembly;
  struct estimate *estimate = &assembly->estimate;
  const struct automatic automatic = automatic_for(request, &request->options, TO_SOLVE);
  const struct fit_context context = {
      estimate, &request->problem, assembly->minimiser, &assembly->posterior, &assembly->trend_fit,
      controls};
  /* A run that has turned to double keeps what its fit has found. */
  if (estimate->stop != REC_STOP_CONVERGED && estimate->stop != REC_STOP_PRECISION_FLOOR) {
    *estimate = new_estimate(request, &automatic);
    TRY(runs_chains(&assembly->layout.mcmc)
            ? list_fitted_numbers(request, TO_SOLVE, &estimate->fitted)
            : REC_OK);
  }
  assembly->validation.cells = 0;
  assembly->minimiser->expected_iterations = 0;
  assembly->trend_fit.is_optional = automatic.trend_is_optional;
  if (wants_fit(request, TO_SOLVE)) {
    TRY(run_fit(solver, &context));
    controls->warm_start = true;
  }
  if (estimate->stop == REC_STOP_CANCELLED) { /* the checkpoint must stay that of the fit */
    controls->max_iterations = 0;
    controls->checkpointer = NULL;
    return REC_OK;
  }
  if (estimate->stop == REC_STOP_PRECISION_FLOOR) {
    return REC_OK;
  }
  TRY(settle_trend(&context));
  if (assembly->layout.validates) {
    TRY(run_validation(&assembly->validation, &context));
    controls->max_iterations *= assembly->validation.stop != REC_STOP_CANCELLED;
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

static rec_status run_diagnostics(rec_solver *solver) {
  struct assembly *assembly = &solver->assembly;
  struct report *report = &solver->report;
  struct controls controls = draw_controls(solver);
  controls.tolerance = fmax(controls.tolerance, tolerance_of_diagnostics);
  controls.checkpointer = NULL;
  rec_stop stop = REC_STOP_NONE;
  TRY(diagnose(&assembly->diagnostics, &assembly->sampling, &controls, report->field_means, &stop));
  report->stop = stop == REC_STOP_CANCELLED ? stop : report->stop;
  report->converged = report->stop == REC_STOP_CONVERGED;
  report->seconds = omp_get_wtime() - solver->start_time;
  report->ffts = (double)assembly->workspace.engine.ffts;
  return REC_OK;
}

rec_status inference_after(rec_solver *solver) {
  struct assembly *assembly = &solver->assembly;
  struct report *report = &solver->report;
  const struct problem *problem = &solver->request.problem;
  if (assembly->estimate.rounds > 0) {
    report_fit(report, &assembly->estimate, &problem->model);
  }
  report_points(report, &assembly->posterior);
  report_gravity(report, &assembly->posterior);
  warn_of_coarse_cells(report, assembly->posterior.joint, assembly->estimate.of_power);
  predict_from_result(&assembly->predictions);
  if (assembly->posterior.joint) {
    TRY(report_sets(report, assembly));
  }
  if (assembly->layout.mcmc.fits) {
    report_fitted_numbers(report, &assembly->estimate);
    report->gradients = (double)assembly->estimate.gradients;
  }
  if (assembly->validation.cells > 0) {
    report_validation(report, &assembly->validation);
  }
  add_warnings(report, assembly);
  if (assembly->layout.diagnoses) {
    diagnostics_keep_residual(&assembly->diagnostics, assembly->minimiser);
  }
  if (assembly->layout.mcmc.chains > 0) {
    chains_keep_maximum(solver);
  }
  if (assembly->layout.posterior.samples) {
    sampling_begin(&assembly->sampling, assembly->minimiser, assembly->estimate.seed);
  }
  if (assembly->layout.diagnoses && report->stop != REC_STOP_CANCELLED &&
      report->stop != REC_STOP_FAILED) {
    TRY(run_diagnostics(solver));
  }
  if (assembly->layout.mcmc.chains > 0) {
    const struct controls controls = draw_controls(solver);
    TRY(chains_begin(solver, &controls));
  }
  /* Last, since it is not periodic, and would swamp the field's spectrum. */
  const struct prior *prior = assembly->posterior.prior;
  const struct trend trend = trend_in_field(problem, problem->trend);
  if (trend.degree > 0) {
    trend_add_to_vector(&trend, &assembly->workspace, prior->mean_unit / prior->data_unit,
                        assembly->layout.posterior.samples ? assembly->sampling.estimate
                                                           : assembly->posterior.field);
  }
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
  report->approximate = !is_linear(hardest_model(&solver->request.problem));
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
  const struct controls controls = draw_controls(solver);
  return leave_engine(solver, replays ? replay_sample(solver)
                              : solver->assembly.layout.mcmc.chains > 0
                                  ? chains_draw(solver, &controls)
                                  : draw_sample(solver));
}
