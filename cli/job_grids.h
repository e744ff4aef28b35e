/* Opening the grids of a flag, and giving them to the solver if they suit the data. */
#ifndef CLI_JOB_GRIDS_H
#define CLI_JOB_GRIDS_H

#include "cli/sources.h"

struct grid_use {
  enum flag flag;
  enum missing missing;
  bool is_never_negative, is_never_nan; /* as in struct gaps */
};

/* A new input, opened as one of `count` components or fields but not yet narrowed to it. A raw file
 * has the set's type and order. */
rec_status job_open_layer(struct job *job, const struct data_set *set, const struct grid_use *use,
                          const struct sources *sources, int layer, int count,
                          struct dataset **dataset);

/* Refuses a list that is not of one or of `count`. */
rec_status check_source_count(const struct sources *sources, enum flag flag, int count);

void layers_add_label(struct layers *layers, const char *label);
void layers_append(struct layers *layers, struct dataset *grid);

/* Refuses a grid of another shape than the job's. */
rec_status job_fit_shape(const struct job *job, struct dataset *dataset, enum flag flag);

/* A noise or a mask: one for each of the set's components, or one for all. Or the truth or a start:
 * one for each field. They follow the data's slice and order of axes. */
rec_status job_open_grids(struct job *job, const struct data_set *set, const struct grid_use *use,
                          const struct sources *sources, struct layers *layers);

/* Gives them to the solver as they are. */
rec_status job_attach_grids(struct job *job, const struct layers *layers, const char *name);

#endif
