#include "cli/findings.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

bool is_chi2_forced(const rec_solver *solver) {
  return rec_column(solver, "power", &(int64_t){0}) || !isnan(rec_report(solver, "sigma")) ||
         !isnan(rec_report(solver, "noise_factor"));
}

static struct phrase with_error(const rec_solver *solver, const char *name, const char *error) {
  struct phrase phrase = {""};
  append(phrase.text, sizeof phrase.text,
         isnan(rec_report(solver, error)) ? "%.5g (unfinished, so with no error)" : "%.5g +- %.2g",
         rec_report(solver, name), rec_report(solver, error));
  return phrase;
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
  if (errors) {
    fprintf(stderr,
            "power     estimated from the data at %lld values of k, in %.0f rounds: see /power%s\n",
            (long long)rows, rec_report(solver, "fit_rounds"),
            isnan(errors[0]) ? "; unfinished, so with no errors" : " and /power_error");
  }
  if (!isnan(rec_report(solver, "bias"))) {
    fprintf(stderr, "fit       bias %s\n", with_error(solver, "bias", "bias_error").text);
  }
  if (!isnan(rec_report(solver, "noise_factor"))) {
    fprintf(stderr, "fit       sigma is %s times that given\n",
            with_error(solver, "noise_factor", "noise_factor_error").text);
  }
  if (!isnan(rec_report(solver, "sigma"))) {
    fprintf(stderr, "fit       sigma %s\n", with_error(solver, "sigma", "sigma_error").text);
  }
  print_anisotropy(job);
}

static void append_for_shell(char *buffer, size_t size, const char *path) {
  const char *quote = strpbrk(path, " \t\n\"'`$&|;<>()[]{}*?!#~\\") ? "'" : "";
  append(buffer, size, "%s", quote);
  for (; *path; path++) {
    append(buffer, size, "%s%c", *path == '\'' ? "'\\'" : "", *path);
  }
  append(buffer, size, "%s", quote);
}

/* The flags that would give the same field again. */
static void print_choices(const struct job *job) {
  static const char *const names[] = {"pad", "anisotropy", "trend"};
  const rec_solver *solver = job->solver;
  char chosen[2 * PATH_BYTES] = "";
  if (job->has_unit_cells) {
    append(chosen, sizeof chosen, " --box %s", integers_text(job->shape, job->ndim, ",").text);
  }
  if (!isnan(rec_report(solver, "sigma"))) {
    append(chosen, sizeof chosen, " --sigma %.5g", rec_report(solver, "sigma"));
  }
  for (int i = 0; i < COUNT_OF(names); i++) {
    if (strcmp(rec_get(solver, names[i]), "auto") == 0) {
      append(chosen, sizeof chosen, " --%s %s", names[i], rec_report_text(solver, names[i]));
    }
  }
  if (chosen[0] && !isnan(rec_report(solver, "bias"))) {
    append(chosen, sizeof chosen, " --bias %.5g", rec_report(solver, "bias"));
  }
  if (is_automatic(job->arguments) && !given_option(job->arguments, "samples")) {
    append(chosen, sizeof chosen, " --samples %s", rec_get(solver, "samples"));
  }
  if (chosen[0] && rec_column(solver, "power", &(int64_t){0})) {
    char power[PATH_BYTES];
    const bool is_npy = output_format(job->output.name) == &npy_format;
    npy_sibling(job->output.name, "power", power, sizeof power);
    append(chosen, sizeof chosen, " --power ");
    append_for_shell(chosen, sizeof chosen, is_npy ? power : job->output.name);
  }
  if (chosen[0] && !isnan(rec_report(solver, "noise_factor"))) {
    append(chosen, sizeof chosen, " --fit noise"); /* no flag scales the noise */
  }
  if (chosen[0]) {
    fprintf(stderr, "chose    %s\n", chosen);
  }
}

void print_findings(const struct job *job) {
  const rec_solver *solver = job->solver;
  print_fits(job);
  if (rec_report(solver, "samples") > 0) {
    fprintf(stderr, "samples   %.0f, %s; /std is good to about %.0f%%\n",
            rec_report(solver, "samples"),
            rec_report(solver, "approximate") ? "approximate (Laplace)" : "exact",
            ceil(100 / sqrt(2 * rec_report(solver, "samples"))));
  }
  if (!isnan(rec_report(solver, "validation_rmse"))) {
    fprintf(stderr, "validate  %.0f hidden cells: rms error %.4g; 95%% intervals cover %.1f%%\n",
            rec_report(solver, "validation_cells"), rec_report(solver, "validation_rmse"),
            100 * rec_report(solver, "validation_coverage"));
  }
  print_choices(job);
}

static void print_json_matrix(const struct job *job, const char *name) {
  int64_t entries = 0;
  const double *matrix = rec_column(job->solver, name, &entries);
  printf(",\n  \"%s\": %s", name, matrix ? "[[" : "null");
  for (int64_t i = 0; matrix && i < entries; i++) {
    const char *after = i + 1 == entries ? "]]" : (i + 1) % job->ndim == 0 ? "], [" : ", ";
    printf("%s%s", isfinite(matrix[i]) ? number_text(matrix[i]).text : "null", after);
  }
}

void print_json_findings(const struct job *job) {
  printf(",\n  \"pad\": [%s],\n  \"trend\": %s", rec_report_text(job->solver, "pad"),
         rec_report_text(job->solver, "trend"));
  print_json_matrix(job, "anisotropy");
  print_json_matrix(job, "anisotropy_error");
}
