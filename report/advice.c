#include "report/advice.h"

static const struct model *model_of(const struct assembly *assembly) {
  return hardest_model(assembly->posterior.problem);
}

static const char *or_double(const struct assembly *assembly) {
  return is_single_precision(&assembly->workspace) ? ", or use --precision double" : "";
}

static rec_status explain_floor(const struct assembly *assembly, long long iterations) {
  if (is_callers(model_of(assembly))) {
    return FAIL(REC_STOPPED_EARLY,
                "no step lowers chi2 after %lld iterations, short of --tolerance %g; check the "
                "model's derivative with rec_check_gradient, or use a larger tolerance%s",
                iterations, assembly->run.controls.tolerance, or_double(assembly));
  }
  return FAIL(REC_STOPPED_EARLY,
              "rounding stopped the solve after %lld iterations, short of --tolerance %g; %s",
              iterations, assembly->run.controls.tolerance,
              is_single_precision(&assembly->workspace)
                  ? "use --precision double, or a larger tolerance"
                  : "use a larger one");
}

static const char *faster_method(const struct assembly *assembly) {
  if (assembly->layout.method->in_data_space || assembly->posterior.joint) {
    return "";
  }
  return is_linear(model_of(assembly))
             ? ", or drop --method and --initial, since cg is usually faster"
             : ", or try another --method, or a larger --history or --tolerance";
}

static rec_status explain_limit(const struct assembly *assembly, long long iterations) {
  if (assembly->estimate.stop == REC_STOP_ITERATION_LIMIT) {
    return FAIL(REC_STOPPED_EARLY,
                "the fit has not settled after %d rounds, so it has no errors; try another --seed, "
                "check the noise and the beam, or fit fewer things",
                assembly->estimate.rounds);
  }
  return FAIL(REC_STOPPED_EARLY, "not converged after %lld iterations; raise --max-iterations%s%s",
              iterations, faster_method(assembly), or_double(assembly));
}

static rec_status explain_failure(const struct report *report, const struct assembly *assembly,
                                  long long iterations) {
  const struct model *model = model_of(assembly);
  if (assembly->run.is_on_plateau) {
    return FAIL(REC_STOPPED_EARLY,
                "the %s model is flat where the solve starts, so the field has not moved and the "
                "data are unexplained; check the size of the spectrum (the prior's rms is %.3g) "
                "and the model's parameters, or start elsewhere with --initial",
                model->kind->name, report->prior_rms);
  }
  if (!is_linear(model)) {
    return FAIL(REC_STOPPED_EARLY,
                "the model overflowed or was NaN%s %s %lld iterations, and the field is the last "
                "good one; check the size of the spectrum, the data and any initial field%s",
                model->has_counts ? ", or gave a mean count below zero," : "",
                isfinite(report->chi2) ? "at every step after" : "at the start, after", iterations,
                or_double(assembly));
  }
  return FAIL(REC_STOPPED_EARLY,
              "the arithmetic overflowed after %lld iterations; check the units of the data, the "
              "noise and the spectrum%s",
              iterations, or_double(assembly));
}

/* The likelihood then rises for ever as the mean falls. */
static bool has_free_mean_and_no_count(const struct assembly *assembly) {
  const struct model *model = model_of(assembly);
  return model->has_counts && model->free_mean &&
         assembly->posterior.term.observation.tally[SUM_GIVEN] == 0;
}

rec_status explain_stop(const struct report *report, const struct assembly *assembly,
                        long long iterations) {
  const rec_stop stop = report->stop;
  if (stop != REC_STOP_CONVERGED && stop != REC_STOP_CANCELLED &&
      has_free_mean_and_no_count(assembly)) {
    return FAIL(REC_STOPPED_EARLY, "every count is 0, so no mean fits best; give --mean a value");
  }
  switch (stop) {
  case REC_STOP_PRECISION_FLOOR:
    return explain_floor(assembly, iterations);
  case REC_STOP_ITERATION_LIMIT:
    return explain_limit(assembly, iterations);
  case REC_STOP_CANCELLED:
    return FAIL(REC_STOPPED_EARLY, "cancelled after %lld iterations", iterations);
  case REC_STOP_FAILED:
    return explain_failure(report, assembly, iterations);
  default:
    return REC_OK;
  }
}
