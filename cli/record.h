/* What a job writes into its output. */
#ifndef CLI_RECORD_H
#define CLI_RECORD_H

#include "cli/job.h"

/* A dataset of grids of the job's shape, being written block by block. */
struct grid_writer {
  struct output *output;
  hid_t dataset;
  int ndim;         /* of a grid */
  int leading;      /* axes before those, of samples and of layers */
  int64_t place[2]; /* along them, of the grid that is being written */
};

/* Several `layers`, of components or fields, lie along a first axis. */
struct grid_writer record_grid(struct job *job, const char *name, hid_t type, int layers);

/* Room for each of the job's samples, along an axis before that. */
struct grid_writer record_samples(struct job *job, hid_t type);

/* Gives back the room of the samples after the first `count`. */
void shorten_samples(const struct job *job, const struct grid_writer *samples, int64_t count);

/* Writes each layer of one of the solver's results. */
rec_status record_layers(const struct job *job, const char *result, int layers,
                         struct grid_writer *writer);

/* A result that has a layer for each field, into a dataset of its name. */
rec_status record_fields(struct job *job, const char *result, hid_t type);

/* A rec_writer. */
rec_status record_block(void *writer, const int64_t *start, const int64_t *count,
                        const double *values);

/* The names of the report's words that apply, from 0; NULL past the last. */
const char *reported_word(const struct job *job, int index);

/* The signal of each set that has a nonlinear model, and under gravity its density. */
rec_status record_signals(struct job *job, hid_t type);

/* What Markov chains give beside /std. */
rec_status record_moments(struct job *job, hid_t type);

/* Adds the solver's tables, the root attributes and the group /options, and gives the output its
 * name. */
rec_status record_and_commit(struct job *job);

#endif
