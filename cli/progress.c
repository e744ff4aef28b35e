#include "cli/progress.h"

#include "cli/signals.h"
#include "io/history.h"

#include <math.h>
#include <unistd.h>

static const double terminal_interval = 0.1;
static const double log_interval = 10;

/* 1, 2, 5, 10, 20, 50, ... */
static bool is_round(int64_t iteration) {
  while (iteration % 10 == 0) {
    iteration /= 10;
  }
  return iteration == 1 || iteration == 2 || iteration == 5;
}

static void show_round(const rec_progress *progress) {
  fprintf(stderr, "fitting, round %d", progress->fit_round);
  if (isfinite(progress->fit_distance) && progress->fit_distance > 1) {
    fprintf(stderr, " (steps must shrink %.*f times more)", progress->fit_distance < 10,
            progress->fit_distance);
  } else if (isfinite(progress->fit_distance)) {
    fputs(" (finishing)", stderr);
  }
  fprintf(stderr, ", iteration %lld,", (long long)progress->iteration);
}

static void show_progress(struct watcher *watcher, const rec_progress *progress) {
  const bool solves = progress->phase == REC_PHASE_SOLVE;
  const double waited = progress->seconds - watcher->last_shown;
  const bool is_new_round = progress->fit_round > watcher->round_shown;
  const bool due =
      is_new_round ||
      (watcher->on_terminal ? waited > terminal_interval || (solves && progress->iteration == 1)
                            : waited > log_interval || (solves && is_round(progress->iteration)));
  if (!due) {
    return;
  }
  watcher->last_shown = progress->seconds;
  watcher->round_shown = progress->fit_round;
  fputs(watcher->on_terminal ? "\r" : "", stderr);
  if (solves) {
    fprintf(stderr, "iteration %-5lld chi2 %-13.7g error %-8.2g", (long long)progress->iteration,
            progress->chi2, progress->estimated_error);
  } else if (watcher->is_sampling) {
    fprintf(stderr, "sample %lld of %lld,",
            (long long)fmax(rec_report(watcher->job->solver, "samples"), 0) + 1,
            (long long)job_samples(watcher->job));
  } else if (progress->phase == REC_PHASE_FIT) {
    show_round(progress);
  } else {
    fprintf(stderr, "%s, iteration %lld,",
            progress->phase == REC_PHASE_VALIDATE ? "validation" : "diagnostics",
            (long long)progress->iteration);
  }
  fprintf(stderr, " %.1f s%s", progress->seconds, watcher->on_terminal ? "\033[K" : "\n");
}

static int watch(void *context, const rec_progress *progress) {
  struct watcher *watcher = context;
  if (is_first_process() && !watcher->job->arguments->flag[FLAG_QUIET] && !progress->is_replayed) {
    show_progress(watcher, progress);
  }
  if (!is_first_process() || progress->phase != REC_PHASE_SOLVE) {
    return cancel_requested();
  }
  picture_add_iteration(watcher->picture, progress);
  return history_append(&watcher->job->output, watcher->history, progress) || cancel_requested();
}

rec_status watcher_start(struct watcher *watcher, struct job *job, struct picture *picture) {
  *watcher = (struct watcher){job, picture, is_first_process() ? history_create(&job->output) : 0,
                              isatty(STDERR_FILENO), .last_shown = -1};
  return rec_set_progress(job->solver, watch, watcher);
}

void watcher_end(const struct watcher *watcher) {
  if (watcher->on_terminal && watcher->last_shown >= 0) {
    fputs("\r\033[K", stderr);
  }
}
