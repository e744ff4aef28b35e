#include "cli/summary.h"

#include "cli/chain_report.h"
#include "cli/findings.h"
#include "cli/json.h"
#include "cli/point_report.h"
#include "cli/record.h"
#include "cli/repeat.h"
#include "cli/set_report.h"
#include "io/tables/names.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static struct phrase lengths_text(const struct job *job, bool of_cell) {
  double lengths[3] = {0};
  bool all_equal = true;
  for (int i = 0; i < job->ndim; i++) {
    lengths[i] = job->box[i] / (of_cell ? (double)job->shape[i] : 1);
    all_equal = all_equal && fabs(lengths[i] / lengths[0] - 1) < 1e-12;
  }
  struct phrase phrase = {""};
  for (int i = 0; i < (all_equal ? 1 : job->ndim); i++) {
    append(phrase.text, sizeof phrase.text, "%s%.5g", i ? " x " : "", lengths[i]);
  }
  return phrase;
}

static void print_gravity(const struct job *job) {
  if (is_under_gravity(job)) {
    fprintf(stderr, "gravity   %s, growth rate %s; rms displacement %.3g cells\n",
            rec_get(job->solver, "gravity"), rec_get(job->solver, "growth-rate"),
            rec_report(job->solver, "displacement_rms"));
  }
}

static void print_inputs(const struct job *job) {
  const rec_solver *solver = job->solver;
  fprintf(stderr, "grid      %s, box %s, cell size %s, k from %.4g to %.4g\n",
          integers_text(job->shape, job->ndim, "x").text, lengths_text(job, false).text,
          lengths_text(job, true).text, rec_report(solver, "k_min"), rec_report(solver, "k_max"));
  if (job->stated_box.origin.text[0]) {
    fprintf(stderr, "box       from %s, %s%s\n", job->stated_box.origin.text,
            job->stated_box.unit.text[0] ? "in " : "with no unit stated",
            job->stated_box.unit.text);
  }
  print_placement(job);
  print_data_of_sets(job);
  print_point_counts(job);
  if (strcmp(place_of_all_data(job), "point") != 0) {
    fprintf(stderr,
            "observed  %.4g%% (%.0f %ss); removed: %.0f by the mask, %.0f by NaN or fill data, "
            "%.0f by the noise\n",
            100 * rec_report(solver, "observed_fraction"), rec_report(solver, "observed_cells"),
            place_of_all_data(job), rec_report(solver, "removed_by_mask"),
            rec_report(solver, "removed_by_data"), rec_report(solver, "removed_by_noise"));
  }
  fprintf(stderr, "rms       prior %.4g", rec_report(solver, "prior_rms"));
  if (fabs(rec_report(solver, "signal_rms") / rec_report(solver, "prior_rms") - 1) > 1e-6) {
    fprintf(stderr, " (%.4g with bias and instrument)", rec_report(solver, "signal_rms"));
  }
  if (job->arguments->command == SOLVE) {
    fprintf(stderr, ", data %.4g, noise %.4g", rec_report(solver, "data_rms"),
            rec_report(solver, "noise_rms"));
  }
  fputs(job->set_count > 1 ? " (of set 1)\n" : "\n", stderr);
  print_gravity(job);
}

static void print_chi2(const struct job *job, bool is_convex) {
  const rec_solver *solver = job->solver;
  if (is_chi2_forced(job)) {
    const bool can_validate =
        is_one_map(job) && !has_nonlinear_model(job) && !samples_by_chains(job);
    fprintf(stderr, "chi2      is no check here, since the fit sets it%s\n",
            can_validate && isnan(rec_report(solver, "validation_rmse")) ? "; --validate is one"
                                                                         : "");
    return;
  }
  fprintf(stderr, "chi2      %.4g per observed %s (%.8g in all",
          rec_report(solver, "chi2_per_observed"), place_of_all_data(job),
          rec_report(solver, "chi2"));
  if (is_convex) {
    fprintf(stderr, ", within %.2g of its minimum", rec_report(solver, "gap"));
  }
  fputs(")\n", stderr);
}

static void print_solution(const struct job *job) {
  const rec_solver *solver = job->solver;
  const bool is_convex = rec_report(solver, "convex") != 0;
  fputs("model     ", stderr);
  for (const struct data_set *set = job->sets; set < job->sets + job->set_count; set++) {
    fprintf(stderr, "%s%s%s, %s likelihood", set->index ? "; " : "", set_prefix(job, set).text,
            set_word(job, set, "model").text, set_word(job, set, "likelihood").text);
  }
  fputs(is_convex ? "\n" : "; it is not convex, so the result is a local minimum\n", stderr);
  fprintf(stderr, "solver    %s: %s after %.0f iterations, estimated error %.2g\n",
          rec_report_text(solver, "method"), rec_report_text(solver, "stop_reason"),
          rec_report(solver, "iterations"), rec_report(solver, "estimated_error"));
  fprintf(stderr,
          "cost      %.3g s, %.0f FFTs by %s in %s precision, threads %.0f, memory at most %s",
          rec_report(solver, "seconds"), rec_report(solver, "ffts"), rec_report_text(solver, "fft"),
          rec_report_text(solver, "precision"), rec_report(solver, "threads"),
          size_text((int64_t)rec_report(solver, "planned_bytes")).text);
  if (rec_report(solver, "ranks") > 1) {
    fprintf(stderr, " on each of %.0f ranks", rec_report(solver, "ranks"));
  }
  fprintf(stderr, "\nbackend   %s: %s", rec_report_text(solver, "backend"),
          rec_report_text(solver, "backend_detail"));
  if (rec_report(solver, "device_bytes") > 0) {
    fprintf(stderr, "; %s there, %s streamed",
            size_text((int64_t)rec_report(solver, "device_bytes")).text,
            size_text((int64_t)rec_report(solver, "streamed_bytes")).text);
  }
  fputc('\n', stderr);
  print_chi2(job, is_convex);
  print_checks_of_sets(job);
  fputs("field     ", stderr);
  if (job->fields > 1) {
    fprintf(stderr, "%d fields; the first's ", job->fields);
  }
  fprintf(stderr, "mean %.4g, rms %.4g", rec_report(solver, "mean"),
          rec_report(solver, "field_rms"));
  if (!isnan(rec_report(solver, "truth_error"))) {
    fprintf(stderr, "; error against the truth %.4g of the truth's rms",
            rec_report(solver, "truth_error"));
  }
  fputc('\n', stderr);
}

static void print_checkpoints(const rec_solver *solver) {
  if (!isnan(rec_report(solver, "checkpoints"))) {
    fprintf(stderr, "state     %s, and wrote %.0f to %s\n",
            rec_report(solver, "resumed") ? "resumed from a checkpoint"
                                          : "began without a checkpoint",
            rec_report(solver, "checkpoints"), rec_get(solver, "checkpoint"));
  }
}

void print_json_shape(const struct job *job) {
  printf("{\n  \"shape\": [%s]", integers_text(job->shape, job->ndim, ", ").text);
}

static void print_json(const struct job *job) {
  print_json_shape(job);
  print_json_placement(job);
  for (int i = 0; reported_word(job, i); i++) {
    printf(",\n  \"%s\": \"%s\"", reported_word(job, i),
           rec_report_text(job->solver, reported_word(job, i)));
  }
  for (int i = 0; rec_quantity_at(i); i++) {
    const char *name = rec_quantity_at(i)->name;
    const double value = rec_report(job->solver, name);
    printf(",\n  \"%s\": ", name);
    if (isfinite(value) && is_among(name, " converged convex approximate resumed ")) {
      fputs(value ? "true" : "false", stdout);
    } else {
      fputs(json_number_text(value).text, stdout);
    }
  }
  if (job->arguments->command == SOLVE) {
    print_json_findings(job);
  }
  print_json_sets(job);
  puts("\n}");
}

void print_summary(struct job *job) {
  inputs_sum_gaps(&job->inputs);
  if (!is_first_process()) {
    return;
  }
  if (!job->arguments->flag[FLAG_QUIET]) {
    print_inputs(job);
    if (job->arguments->command == SOLVE) {
      print_solution(job);
      print_findings(job);
      print_choices(job);
      print_checkpoints(job->solver);
    }
    fprintf(stderr, "wrote     %s\n", job->output.name);
    if (job->arguments->command == SIMULATE) {
      print_flags_to_solve(job);
    }
  }
  if (job->arguments->repeat_note[0]) {
    fprintf(stderr, "note: %s\n", job->arguments->repeat_note);
  }
  inputs_print_notes(&job->inputs);
  print_point_notes(job);
  if (job->has_unit_cells && job->stated_box.doubt.text[0]) {
    fprintf(stderr, "note: cells are taken to have size 1, since %s\n", job->stated_box.doubt.text);
  }
  for (int i = 0; rec_note(job->solver, i); i++) {
    fprintf(stderr, "warning: %s\n", rec_note(job->solver, i));
  }
  if (job->arguments->flag[FLAG_JSON]) {
    print_json(job);
  }
}
