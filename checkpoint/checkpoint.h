/* When checkpoints are written, what goes into each, and resuming from one. */
#ifndef CHECKPOINT_CHECKPOINT_H
#define CHECKPOINT_CHECKPOINT_H

#include "checkpoint/identity.h"
#include "report/report.h"

enum { HISTORY_COLUMNS = 5, HISTORY_ROWS_HELD = 1024 };

struct checkpoint {
  struct checkpointer checkpointer; /* first, so that its functions can find the rest */
  struct request *request;
  struct assembly *assembly;
  struct report *report;
  struct controls controls;
  char path[OPTION_BYTES];
  bool keeps_samples;
  bool needs_double; /* to go on with the same bits, where this run is in mixed precision */
  struct identity identity;

  struct archive latest, next;
  unsigned to_restore; /* a bit for each part */
  int64_t samples_to_replay, samples_replayed;

  int64_t iterations_since;
  double due_time;

  /* The solve's history since `latest`, which holds the rest. */
  int64_t last_iteration, rows;
  double history[HISTORY_ROWS_HELD][HISTORY_COLUMNS];
};

/* Checks that the file can be written, and opens any to resume. Sets controls->checkpointer. */
rec_status checkpoint_begin(struct checkpoint *checkpoint, struct request *request,
                            struct assembly *assembly, struct report *report,
                            struct controls *controls);
void checkpoint_close(struct checkpoint *checkpoint);

/* Whether the run is resumed, and has yet to load this part. */
bool checkpoint_holds(const struct checkpoint *checkpoint, enum part part);

/* With "keep-samples": writes the last sample, or reads it back. */
rec_status checkpoint_keep_sample(struct checkpoint *checkpoint, int64_t number);
rec_status checkpoint_replay_sample(struct checkpoint *checkpoint);

#endif
