#include "api/advice.h"

static bool is_single(const rec_solver *solver) {
  return solver->options.precision == PRECISION_SINGLE;
}

static const char *or_double(const rec_solver *solver) {
  return is_single(solver) ? ", or use --precision double" : "";
}

static rec_status explain_floor(const rec_solver *solver, long long iterations) {
  if (solver->problem.model.form >= FORM_PER_CELL) {
    return FAIL(REC_STOPPED_EARLY,
                "no step lowers chi2 after %lld iterations, short of --tolerance %g; check the "
                "model's derivative with rec_check_gradient, or use a larger tolerance%s",
                iterations, solver->options.tolerance, or_double(solver));
  }
  return FAIL(REC_STOPPED_EARLY,
              "rounding stopped the solve after %lld iterations, short of --tolerance %g; %s",
              iterations, solver->options.tolerance,
              is_single(solver) ? "use --precision double, or a larger tolerance"
                                : "use a larger one");
}

/* L-BFGS is slow on sparse, deep data, and the methods in data space are not. */
static const char *faster_method(const rec_solver *solver) {
  const struct model *model = &solver->problem.model;
  if (solver->state.workspace.layout.task != TASK_LBFGS) {
    return "";
  }
  if (model->form == FORM_LINEAR) {
    return ", or drop --method and --initial, since cg is usually far faster";
  }
  return newton_applies(model) ? ", or drop --method, --history and --initial, since Newton's "
                                 "method is usually far faster"
                               : ", or try a larger --history or --tolerance";
}

static rec_status explain_limit(const rec_solver *solver, long long iterations) {
  if (solver->fit.stop == REC_STOP_ITERATION_LIMIT) {
    return FAIL(REC_STOPPED_EARLY,
                "the fit has not settled after %d rounds, so it has no errors; check the noise and "
                "the beam, or fit fewer things",
                solver->fit.rounds);
  }
  return FAIL(REC_STOPPED_EARLY, "not converged after %lld iterations; raise --max-iterations%s%s",
              iterations, faster_method(solver), or_double(solver));
}

static rec_status explain_failure(const rec_solver *solver, long long iterations) {
  const struct model *model = &solver->problem.model;
  if (solver->run.is_on_plateau) {
    return FAIL(REC_STOPPED_EARLY,
                "the %s model is flat where the solve starts, so the field has not moved and the "
                "data are unexplained; check the size of the spectrum (the prior's rms is %.3g) "
                "and the model's parameters, or start elsewhere with --initial",
                model_name(model), solver->report.prior_rms);
  }
  if (model->form != FORM_LINEAR) {
    return FAIL(REC_STOPPED_EARLY,
                "the model overflowed or was NaN%s %s %lld iterations, and the field is the last "
                "good one; check the size of the spectrum, the data and any initial field%s",
                model->has_counts ? ", or gave a mean count below zero," : "",
                isfinite(solver->report.chi2) ? "at every step after" : "at the start, after",
                iterations, or_double(solver));
  }
  return FAIL(REC_STOPPED_EARLY,
              "the arithmetic overflowed after %lld iterations; check the units of the data, the "
              "noise and the spectrum%s",
              iterations, or_double(solver));
}

/* The likelihood then rises for ever as the mean falls. */
static bool has_free_mean_and_no_count(const rec_solver *solver) {
  const struct model *model = &solver->problem.model;
  return model->has_counts && model->free_mean && solver->state.observation.tally[SUM_GIVEN] == 0;
}

rec_status explain_stop(const rec_solver *solver, long long iterations) {
  const rec_stop stop = solver->report.stop;
  if (stop != REC_STOP_CONVERGED && stop != REC_STOP_CANCELLED &&
      has_free_mean_and_no_count(solver)) {
    return FAIL(REC_STOPPED_EARLY, "every count is 0, so no mean fits best; give --mean a value");
  }
  switch (stop) {
  case REC_STOP_PRECISION_FLOOR:
    return explain_floor(solver, iterations);
  case REC_STOP_ITERATION_LIMIT:
    return explain_limit(solver, iterations);
  case REC_STOP_CANCELLED:
    return FAIL(REC_STOPPED_EARLY, "cancelled after %lld iterations", iterations);
  case REC_STOP_FAILED:
    return explain_failure(solver, iterations);
  default:
    return REC_OK;
  }
}
