/* Gathers what --plot shows, and has it drawn. Without that flag, these do nothing. */
#ifndef CLI_PICTURE_H
#define CLI_PICTURE_H

#include "cli/job.h"
#include "plot/sheet.h"

struct picture {
  const char *path;
  __typeof__(reconstruct_plot) *draw;
  int points;
  int64_t stride; /* between the iterations that are kept */
  double iteration[MOST_POINTS], error[MOST_POINTS], gap[MOST_POINTS];
};

/* Before the solve, so that a mistake costs no time. The picture must start zeroed. */
rec_status picture_prepare(struct picture *picture, const struct job *job);

void picture_add_iteration(struct picture *picture, const rec_progress *progress);
rec_status picture_draw(struct picture *picture, struct job *job);

#endif
