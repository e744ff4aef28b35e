#include "cli/chain_report.h"

#include "cli/json.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct name_list reported_names(const struct job *job, const char *list) {
  struct name_list names = {0};
  for (const char *word = rec_report_text(job->solver, list);
       *word && names.count < MOST_CHAIN_COLUMNS;) {
    const size_t length = strcspn(word, ",");
    append(names.at[names.count++].text, sizeof names.at->text, "%.*s", (int)length, word);
    word += length + (word[length] == ',');
  }
  return names;
}

bool samples_by_chains(const struct job *job) {
  return strcmp(rec_get(job->solver, "sampler"), "mcmc") == 0;
}

static struct phrase joined(const char *first, const char *second) {
  struct phrase name = {""};
  append(name.text, sizeof name.text, "%s_%s", first, second);
  return name;
}

const double *chain_column(const struct job *job, const char *name, int64_t *rows) {
  return rec_column(job->solver, joined("chain", name).text, rows);
}

/* Each name, and then that of its error. */
static struct name_list fitted_with_errors(const struct job *job) {
  const struct name_list fitted = reported_names(job, "fitted");
  struct name_list names = {0};
  for (int i = 0; i < fitted.count; i++) {
    names.at[names.count++] = fitted.at[i];
    names.at[names.count++] = joined(fitted.at[i].text, "error");
  }
  return names;
}

void record_chains(struct job *job) {
  const struct name_list fitted = fitted_with_errors(job);
  for (int i = 0; i < fitted.count; i++) {
    const double value = rec_report(job->solver, fitted.at[i].text);
    if (!isnan(value)) {
      output_numbers(&job->output, job->output.file, fitted.at[i].text, &value, 1);
    }
  }
  const struct name_list list = reported_names(job, "chain_columns");
  const char *names[MOST_CHAIN_COLUMNS];
  const double *columns[MOST_CHAIN_COLUMNS];
  int64_t rows = 0;
  for (int i = 0; i < list.count; i++) {
    names[i] = list.at[i].text;
    columns[i] = chain_column(job, names[i], &rows);
  }
  if (rows > 0) {
    output_columns(&job->output, "chain", list.count, names, columns, rows);
  }
}

void print_fitted_numbers(const struct job *job) {
  const struct name_list fitted = fitted_with_errors(job);
  for (int i = 0; i < fitted.count; i += 2) {
    const double error = rec_report(job->solver, fitted.at[i + 1].text);
    fprintf(stderr, "fit       %s %.5g", fitted.at[i].text,
            rec_report(job->solver, fitted.at[i].text));
    fprintf(stderr, isnan(error) ? " (unfinished, so with no error)\n" : " +- %.2g\n", error);
  }
}

void print_chains(const struct job *job) {
  const rec_solver *solver = job->solver;
  fprintf(stderr,
          "samples   %.0f of the true posterior, in %.0f chain%s: see /mean, /std, /signal_mean "
          "and /chain\n",
          rec_report(solver, "samples"), rec_report(solver, "chains"),
          rec_report(solver, "chains") > 1 ? "s" : "");
  if (!isnan(rec_report(solver, "r_hat"))) {
    fprintf(stderr, "mixing    R-hat at most %.3f; at least %.0f effective samples, for %s\n",
            rec_report(solver, "r_hat"), rec_report(solver, "effective_samples"),
            rec_report_text(solver, "slowest"));
  }
  fprintf(stderr,
          "steps     %.0f gradients in all; size %.2g, error %.2g; %.0f trajectories given up\n",
          rec_report(solver, "gradients"), rec_report(solver, "step_size"),
          rec_report(solver, "step_error"), rec_report(solver, "divergences"));
}

void print_json_fitted(const struct job *job) {
  const struct name_list fitted = fitted_with_errors(job);
  for (int i = 0; i < fitted.count; i++) {
    printf(",\n  \"%s\": %s", fitted.at[i].text,
           json_number_text(rec_report(job->solver, fitted.at[i].text)).text);
  }
}
