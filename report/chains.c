#include "report/chains.h"

/* The worst of some thirty quantities must pass these. Among N independent samples chance alone
 * takes its R-hat some way over 1, for which there is room. */
static const double highest_r_hat = 1.1;
static const double room_for_chance = 5;
static const double fewest_effective = 20;

/* The advice aims at this many times what would just pass. */
static const double margin = 3;

/* Past this share of the trajectories, those that were given up may bias the samples. */
static const double most_divergent = 0.05;

void report_fitted_numbers(struct report *report, const struct estimate *estimate) {
  report->fitted = estimate->fitted;
  for (int i = 0; i < report->fitted.count; i++) {
    const struct fitted *fitted = &report->fitted.at[i];
#define FILL(column)                                                                               \
  if (strcmp(fitted->name, #column) == 0) {                                                        \
    report->of_set.column[fitted->set] = fitted->value;                                            \
    report->of_set.column##_error[fitted->set] = fitted->error;                                    \
    report->column = fitted->set == 0 ? fitted->value : report->column;                            \
    report->column##_error = fitted->set == 0 ? fitted->error : report->column##_error;            \
  }
    FILL(bias)
    FILL(noise_factor)
    FILL(sigma)
#undef FILL
  }
  report->fitted_names[0] = '\0';
  for (int i = 0; i < report->fitted.count; i++) {
    const struct fitted *fitted = &report->fitted.at[i];
    if (fitted->kind == FITTED_LEVEL || fitted->kind == FITTED_PARAMETER) {
      append(report->fitted_names, sizeof report->fitted_names, "%s%s",
             report->fitted_names[0] ? "," : "", name_of_fitted(fitted).text);
    }
  }
}

void report_chains(struct report *report, const struct sampler *sampler) {
  const struct trace *trace = &sampler->trace;
  const struct worst_mixing worst = trace_mixing(trace, COLUMN_CHI2, trace->columns, 0);
  report->r_hat = worst.mixing.r_hat;
  report->effective_samples = worst.mixing.effective_samples;
  report->slowest = trace_name(trace, worst.slowest);
  report->chains = trace->chains;
  report->step_size = sampler->control.step;
  report->step_error =
      sqrt(sampler->squared_errors / (double)sampler->steps / sampler_data(sampler));
  report->divergences = (double)sampler->divergences;
  report->chain_columns[0] = '\0';
  for (int i = 0; i < trace->columns; i++) {
    append(report->chain_columns, sizeof report->chain_columns, "%s%s", i ? "," : "",
           trace_name(trace, i).text);
  }
}

/* To one significant digit. */
static double round_count_up(double count) {
  const double unit = pow(10, floor(log10(count)));
  return unit * ceil(count / unit);
}

/* R-hat^2 - 1 falls as 1 over the length of the chains. */
rec_status judge_chains(struct report *report, const struct sampler *sampler) {
  const double samples = (double)sampler->trace.rows;
  if (report->divergences > most_divergent * samples) {
    append(report_new_note(report), NOTE_BYTES,
           "%.0f of %.0f trajectories were unstable or left the model's domain, and their chains "
           "stayed where they were; the samples may be biased there, so compare a run with a "
           "smaller --step-error",
           report->divergences, samples);
  }
  const double allowed_r_hat = highest_r_hat + room_for_chance / samples;
  if (report->r_hat <= allowed_r_hat && report->effective_samples >= fewest_effective) {
    return REC_OK;
  }
  report->stop = REC_STOP_ITERATION_LIMIT;
  report->converged = 0;
  if (samples < FEWEST_DRAWS_TO_JUDGE * report->chains) {
    return FAIL(
        REC_STOPPED_EARLY,
        "%.0f samples are too few to show that the chains have mixed; give --samples %.0f or more",
        samples, round_count_up(2 * margin * fewest_effective));
  }
  if (isnan(report->r_hat)) {
    return FAIL(
        REC_STOPPED_EARLY,
        "the chains have not mixed, since they could not move; check where the model is NaN");
  }
  const double longer = margin * fmax(fewest_effective / report->effective_samples,
                                      (pow(report->r_hat, 2) - 1) / (pow(highest_r_hat, 2) - 1));
  const double wanted = round_count_up(longer * samples);
  return FAIL(
      REC_STOPPED_EARLY,
      "the chains have not mixed: R-hat is %.3f, and %s has %.0f effective samples of %.0f; "
      "run about %.0f times longer, with --samples %.0f",
      report->r_hat, report->slowest.text, report->effective_samples, samples, wanted / samples,
      wanted);
}
