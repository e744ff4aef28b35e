#include "cli/findings.h"

#include "cli/chain_report.h"
#include "cli/json.h"
#include "cli/point_report.h"
#include "cli/set_report.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

bool is_chi2_forced(const struct job *job) {
  return rec_column(job->solver, "power", &(int64_t){0}) || any_set_has(job, "sigma") ||
         any_set_has(job, "noise_factor");
}

static void print_fits_of_set(const struct job *job, const struct data_set *set) {
  static const struct {
    const char *name, *error, *before, *after;
  } fits[] = {{"bias", "bias_error", "bias", ""},
              {"noise_factor", "noise_factor_error", "sigma is", " times that given"},
              {"sigma", "sigma_error", "sigma", ""}};
  for (int i = 0; i < COUNT_OF(fits); i++) {
    const double value = set_number(job, set, fits[i].name);
    const double error = set_number(job, set, fits[i].error);
    if (!isnan(value)) {
      fprintf(stderr, "fit       %s%s %.5g", set_prefix(job, set).text, fits[i].before, value);
      fprintf(stderr, isnan(error) ? " (unfinished, so with no error)" : " +- %.2g", error);
      fprintf(stderr, "%s\n", fits[i].after);
    }
  }
}

static void print_anisotropy(const struct job *job) {
  int64_t entries = 0;
  const double *matrix = rec_column(job->solver, "anisotropy", &entries);
  const double *errors = rec_column(job->solver, "anisotropy_error", &entries);
  if (!matrix) {
    return;
  }
  double largest_error = errors[0];
  fputs("fit       anisotropy [", stderr);
  for (int64_t i = 0; i < entries; i++) {
    fprintf(stderr, "%s%.4f", i == 0 ? "" : i % job->ndim == 0 ? "; " : " ", matrix[i]);
    largest_error = fmax(largest_error, errors[i]);
  }
  fprintf(stderr, isnan(largest_error) ? "] (unfinished, so with no errors)\n" : "] +- %.2g\n",
          largest_error);
}

static void print_fits(const struct job *job) {
  const rec_solver *solver = job->solver;
  int64_t rows = 0;
  const double *errors = rec_column(solver, "power_error", &rows);
  if (errors && rec_column(solver, "power_k", &rows)) {
    fprintf(stderr,
            "power     estimated from the data at %lld values of k, in %.0f rounds: see /power%s\n",
            (long long)rows, rec_report(solver, "fit_rounds"),
            isnan(errors[0]) ? "; unfinished, so with no errors" : " and /power_error");
  }
  for (int i = 0; i < job->set_count; i++) {
    print_fits_of_set(job, &job->sets[i]);
  }
  print_fitted_numbers(job);
  print_anisotropy(job);
}

bool has_nonlinear_model(const struct job *job) {
  bool has = is_under_gravity(job);
  for (int i = 0; i < job->set_count; i++) {
    has = has || strcmp(set_word(job, &job->sets[i], "model").text, "linear") != 0;
  }
  return has;
}

void print_findings(const struct job *job) {
  const rec_solver *solver = job->solver;
  print_fits(job);
  if (has_nonlinear_model(job) && !samples_by_chains(job)) {
    fputs("signal    is f at the maximum, and not its posterior mean; --sampler mcmc gives that, "
          "as /signal_mean\n",
          stderr);
  }
  if (rec_report(solver, "samples") > 0 && samples_by_chains(job)) {
    print_chains(job);
  } else if (rec_report(solver, "samples") > 0) {
    fprintf(stderr, "samples   %.0f, %s; /std is good to about %.0f%%\n",
            rec_report(solver, "samples"),
            rec_report(solver, "approximate") ? "approximate (Laplace)" : "exact",
            ceil(100 / sqrt(2 * rec_report(solver, "samples"))));
  }
  if (!isnan(rec_report(solver, "validation_rmse"))) {
    fprintf(stderr, "validate  %.0f hidden %ss: rms error %.4g; 95%% intervals cover %.1f%%\n",
            rec_report(solver, "validation_cells"), place_of_all_data(job),
            rec_report(solver, "validation_rmse"), 100 * rec_report(solver, "validation_coverage"));
  }
}

static void print_json_matrix(const struct job *job, const char *name) {
  int64_t entries = 0;
  const double *matrix = rec_column(job->solver, name, &entries);
  printf(",\n  \"%s\": %s", name, matrix ? "[[" : "null");
  for (int64_t i = 0; matrix && i < entries; i++) {
    const char *after = i + 1 == entries ? "]]" : (i + 1) % job->ndim == 0 ? "], [" : ", ";
    printf("%s%s", json_number_text(matrix[i]).text, after);
  }
}

void print_json_findings(const struct job *job) {
  printf(",\n  \"pad\": [%s],\n  \"trend\": %s", rec_report_text(job->solver, "pad"),
         rec_report_text(job->solver, "trend"));
  print_json_matrix(job, "anisotropy");
  print_json_matrix(job, "anisotropy_error");
  print_json_fitted(job);
}
