/* Reads data, noise and mask into a term's vectors and the solver's units, by engine/intake.h. */
#ifndef MODEL_OBSERVATION_H
#define MODEL_OBSERVATION_H

#include "model/term.h"

/* A mean with this share of sum d^2 / N is ten times the scatter. */
#define DOMINANT_SHARE 0.99

/* For a message: its cell, its place along one axis, or its row in a table. */
struct phrase place_of_datum(const struct problem *problem, const struct source *source,
                             int64_t cell);

/* Over the observed cells, unweighted. */
double variance_of_data(const double *tally);

/* Leaves one block's data in the workspace's blocks[0] and its noise variance in blocks[1], with 0
 * in each unobserved cell, and adds it to the tally. With NULL `data` it takes zeros for them. It
 * overwrites the other blocks too. */
rec_status observe_block(struct term *term, const struct problem *problem,
                         const struct source *data, const struct block *block);

/* After the last block, with the status of this rank's. Joins the ranks' tallies. */
rec_status conclude_observation(rec_status status, struct term *term);

/* Fills the term's data, noise and tally. */
rec_status observation_read(struct term *term, const struct problem *problem);

/* The same about a given offset, in the user's units, even if no cell is observed. */
rec_status observation_read_about(double offset, struct term *term, const struct problem *problem);

/* Refuses a tally with no observed cell. `unused_cells` of its masked ones are not the caller's. */
rec_status require_observed_cell(const double *tally, const struct problem *problem,
                                 int64_t unused_cells);

/* A whole inspection, which needs no prior. */
rec_status inspect_data(struct inspection *inspection, const struct problem *problem,
                        struct workspace *workspace);

/* The smallest sigma outside the mask, in the user's units; 1 if there is none. */
rec_status least_noise(const struct problem *problem, struct workspace *workspace, double *sigma);

#endif
