#include "cli/chain_report.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/record.h"
#include "cli/record_points.h"
#include "cli/signals.h"
#include "cli/summary.h"

#include <math.h>
#include <string.h>

/* Single precision for a run in it, unless the mean or the range would round the field away. */
static hid_t field_type(const rec_solver *solver) {
  const double rms = rec_report(solver, "field_rms");
  const bool fits = fabs(rec_report(solver, "mean")) <= 16 * rms && rms > 1e-30 && rms < 1e30;
  const bool single = strcmp(rec_get(solver, "precision"), "single") == 0;
  return single && fits ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
}

/* Ends at the first sample that stops early, and says so in `early`. */
static rec_status write_samples(struct job *job, struct watcher *watcher, struct failure *early) {
  const bool keeps = job->arguments->flag[FLAG_KEEP_SAMPLES];
  const hid_t type = field_type(job->solver);
  struct grid_writer samples = keeps ? record_samples(job, type) : (struct grid_writer){0};
  int64_t drawn = 0;
  for (rec_status status = REC_OK; status == REC_OK && drawn < job_samples(job);) {
    watcher->is_sampling = true;
    status = rec_sample(job->solver);
    if (status == REC_STOPPED_EARLY) {
      keep_failure(early, status, "%s", rec_error());
    }
    TRY(status == REC_STOPPED_EARLY ? REC_OK : status);
    /* A resumed run may leap ahead, but not one that keeps its samples. */
    if (rec_report(job->solver, "samples") > (double)drawn) {
      samples.place[0] = drawn;
      TRY(keeps ? record_layers(job, "sample", job->fields, &samples) : REC_OK);
      drawn = (int64_t)rec_report(job->solver, "samples");
    }
  }
  if (keeps && drawn < job_samples(job)) {
    shorten_samples(job, &samples, drawn);
  }
  TRY(drawn > 0 && samples_by_chains(job) ? record_moments(job, type) : REC_OK);
  return drawn > 0 ? record_fields(job, "std", type) : REC_OK;
}

static rec_status write_residuals(struct job *job) {
  for (const struct data_set *set = job->sets; set < job->sets + job->set_count; set++) {
    if (is_measured_at_points(set->arguments)) {
      continue; /* see record_point_results */
    }
    struct grid_writer residual = record_grid(job, numbered_name("residual", set->index).text,
                                              H5T_NATIVE_FLOAT, set->components);
    job_select(job, set);
    TRY(record_layers(job, "residual", set->components, &residual));
  }
  job_select(job, job->sets);
  return REC_OK;
}

static rec_status solve_and_write(struct job *job, struct watcher *watcher, struct failure *early) {
  const rec_status status = rec_solve(job->solver);
  TRY(status == REC_STOPPED_EARLY ? REC_OK : status);
  if (status != REC_OK) {
    keep_failure(early, status, "%s", rec_error());
  }
  TRY(processes_share(&job->output));
  TRY(record_fields(job, "field", field_type(job->solver)));
  TRY(record_signals(job, field_type(job->solver)));
  TRY(record_counts(job));
  TRY(strcmp(rec_get(job->solver, "diagnostics"), "true") == 0 ? write_residuals(job) : REC_OK);
  TRY(status == REC_OK && job_samples(job) > 0 ? write_samples(job, watcher, early) : REC_OK);
  TRY(processes_unshare(&job->output));
  TRY(record_point_results(job));
  return processes_agree(is_first_process() ? record_and_commit(job) : REC_OK);
}

static bool can_go_on(const rec_solver *solver) {
  const rec_stop stop = rec_stop_reason(solver);
  return *rec_get(solver, "checkpoint") &&
         (stop == REC_STOP_CANCELLED || stop == REC_STOP_ITERATION_LIMIT);
}

rec_status command_solve(struct job *job) {
  static struct picture picture;
  int64_t bytes = 0;
  /* That plan has the most padding, and the solve checks the one that the data ask for. */
  const rec_status planned = rec_plan(job->solver, &bytes);
  TRY(planned == REC_NO_MEMORY && strcmp(rec_get(job->solver, "pad"), "auto") == 0 ? REC_OK
                                                                                   : planned);
  handle_signals(job->output.temporary, true);
  TRY(job_create_output(job));
  TRY(processes_agree(picture_prepare(&picture, job)));

  struct watcher watcher;
  struct failure early = {0};
  TRY(watcher_start(&watcher, job, &picture));
  const rec_status status = solve_and_write(job, &watcher, &early);
  watcher_end(&watcher);
  TRY(status);
  print_summary(job);
  TRY(picture_draw(&picture, job));
  return early.status == REC_OK
             ? REC_OK
             : FAIL(early.status, "%s (the result so far is in %s%s)", early.message,
                    job->output.name,
                    can_go_on(job->solver) ? ", and --resume goes on from the checkpoint" : "");
}
