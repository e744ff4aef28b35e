/* Shows a run's progress, records its history, and passes on a request to stop. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "cli/picture.h"

struct watcher {
  struct job *job;
  struct picture *picture;
  hid_t history;
  bool on_terminal;
  double last_shown; /* seconds */
  bool is_sampling;
  int round_shown; /* of a fit */
};

/* The output must be open. */
rec_status watcher_start(struct watcher *watcher, struct job *job, struct picture *picture);

/* Clears the terminal's line. */
void watcher_end(const struct watcher *watcher);

#endif
