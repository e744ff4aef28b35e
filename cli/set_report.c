#include "cli/set_report.h"

#include "cli/json.h"
#include "cli/point_report.h"
#include "io/tables/names.h"

#include <math.h>
#include <string.h>

const char *set_number_at(int index) {
  static const char *const names[] = {"bias",  "bias_error",  "noise_factor", "noise_factor_error",
                                      "sigma", "sigma_error", "b_mode",       "b_mode_error"};
  return index < COUNT_OF(names) ? names[index] : NULL;
}

/* One map has no such columns, and its numbers are in the report. */
double set_number(const struct job *job, const struct data_set *set, const char *name) {
  struct phrase column = {"set_"};
  append(column.text, sizeof column.text, "%s", name);
  const double *values = rec_column(job->solver, column.text, &(int64_t){0});
  return values ? values[set->index] : set->index == 0 ? rec_report(job->solver, name) : NAN;
}

bool any_set_has(const struct job *job, const char *name) {
  for (int i = 0; i < job->set_count; i++) {
    if (!isnan(set_number(job, &job->sets[i], name))) {
      return true;
    }
  }
  return false;
}

/* The set's rows of a column of the components; or NULL. */
static const double *rows_of(const struct job *job, const struct data_set *set, const char *name) {
  const double *rows = rec_column(job->solver, name, &(int64_t){0});
  for (int i = 0; rows && i < set->index; i++) {
    rows += job->sets[i].components;
  }
  return rows;
}

struct phrase set_prefix(const struct job *job, const struct data_set *set) {
  struct phrase prefix = {""};
  if (job->set_count > 1) {
    append(prefix.text, sizeof prefix.text, "set %d: ", set->index + 1);
  }
  return prefix;
}

struct phrase set_word(const struct job *job, const struct data_set *set, const char *name) {
  const rec_solver *solver = job_select(job, set);
  const char *ran = rec_report_text(solver, name);
  struct phrase word = {""};
  append(word.text, sizeof word.text, "%s", ran ? ran : rec_get(solver, name));
  job_select(job, job->sets);
  return word;
}

static void print_response(const struct job *job, const struct data_set *set) {
  static const char *const options[] = {"negate", "mix"};
  if (!is_one_map(job) || strcmp(set_word(job, set, "response").text, "scalar") != 0) {
    fprintf(stderr, "; %s response", set_word(job, set, "response").text);
  }
  if (set->components > 1) {
    fprintf(stderr, ", %d components", set->components);
  }
  if (is_among(set_word(job, set, "response").text, " gradient velocity ")) {
    fputs(set->components == 1 ? " (radial)" : job->ndim == 2 ? " (y, x)" : " (z, y, x)", stderr);
  }
  for (int i = 0; i < COUNT_OF(options); i++) {
    if (given_option(set->arguments, options[i])) {
      fprintf(stderr, "; --%s %s", options[i], given_option(set->arguments, options[i]));
    }
  }
  if (set->psf) {
    fprintf(stderr, "; PSF %s (%s)", set->psf->label,
            integers_text(set->psf->seen.shape, job->ndim, "x").text);
  }
  if (set->psf_peak[0] || set->psf_peak[1] || set->psf_peak[2]) {
    fprintf(stderr, ", brightest at (%s) from its centre",
            integers_text(set->psf_peak, job->ndim, ", ").text);
  }
}

void print_data_of_sets(const struct job *job) {
  for (const struct data_set *set = job->sets; set < job->sets + job->set_count; set++) {
    const struct dataset *data = data_of(set);
    const bool has_data = names_data(set->arguments) && job->arguments->command != SIMULATE;
    if (!has_data && is_one_map(job)) {
      return;
    }
    fprintf(stderr, "data      %s%s%s%s", set_prefix(job, set).text,
            has_data ? set->data.label : "simulated",
            data->is_transposed ? "; stored column-major, and read as its writer saw it" : "",
            data->stored.ndim > job->ndim && !data->is_sliced ? "; without its axes of one cell"
                                                              : "");
    print_tables_of_set(set);
    print_response(job, set);
    fputc('\n', stderr);
  }
}

void print_checks_of_sets(const struct job *job) {
  const struct data_set *end = job->sets + job->set_count;
  for (const struct data_set *set = job->sets; !is_one_map(job) && set < end; set++) {
    const double *chi2 = rows_of(job, set, "component_chi2");
    const double *observed = rows_of(job, set, "component_observed");
    if (!chi2 || !observed) {
      continue;
    }
    fprintf(stderr, "misfit    %schi2", set_prefix(job, set).text);
    for (int i = 0; i < set->components; i++) {
      fprintf(stderr, observed[i] > 0 ? "%s %.4g" : "%s none", i ? "," : "", chi2[i] / observed[i]);
    }
    fprintf(stderr, " per observed %s%s, without the prior's term\n", place_of_data(set),
            set->components > 1 ? " of each component" : "");
  }
  for (const struct data_set *set = job->sets; set < end; set++) {
    if (!isnan(set_number(job, set, "b_mode"))) {
      fprintf(stderr,
              "B modes   %s%.4g times the power that noise predicts (chance gives +- %.2g)\n",
              set_prefix(job, set).text, set_number(job, set, "b_mode"),
              set_number(job, set, "b_mode_error"));
    }
  }
}

static void print_json_components(const struct job *job, const struct data_set *set) {
  const double *chi2 = rows_of(job, set, "component_chi2");
  const double *observed = rows_of(job, set, "component_observed");
  fputs(", \"components\": [", stdout);
  for (int i = 0; i < set->components; i++) {
    const double own = chi2 ? chi2[i] : NAN;
    const double cells = observed ? observed[i] : NAN;
    printf("%s\n      {\"chi2\": %s, \"observed_cells\": %s, \"chi2_per_observed\": %s}",
           i ? "," : "", json_number_text(own).text, json_number_text(cells).text,
           json_number_text(own / cells).text);
  }
  putchar(']');
}

void print_json_sets(const struct job *job) {
  static const char *const words[] = {"response", "model", "likelihood"};
  if (is_one_map(job)) {
    fputs(",\n  \"sets\": null", stdout);
    return;
  }
  fputs(",\n  \"sets\": [", stdout);
  for (const struct data_set *set = job->sets; set < job->sets + job->set_count; set++) {
    printf("%s\n    {\"data\": ", set->index ? "," : "");
    print_json_text(job->arguments->command == SOLVE ? set->data.label : NULL);
    for (int i = 0; i < COUNT_OF(words); i++) {
      printf(", \"%s\": \"%s\"", words[i], set_word(job, set, words[i]).text);
    }
    for (int i = 0; set_number_at(i); i++) {
      printf(", \"%s\": %s", set_number_at(i),
             json_number_text(set_number(job, set, set_number_at(i))).text);
    }
    print_json_components(job, set);
    putchar('}');
  }
  fputs("\n  ]", stdout);
}
