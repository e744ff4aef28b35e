/* Reads data, noise and mask into a term's vectors and the solver's units, by engine/intake.h. */
#ifndef MODEL_OBSERVATION_H
#define MODEL_OBSERVATION_H

#include "model/term.h"

/* Over the observed cells, unweighted. */
double variance_of_data(const double *tally);

/* Leaves one block's data in the workspace's blocks[0] and its noise variance in blocks[1], with 0
 * in each unobserved cell, and adds it to the tally. With NULL `data` it takes zeros for them. It
 * overwrites the other blocks too. */
rec_status observe_block(struct term *term, const struct problem *problem,
                         const struct source *data, const struct block *block);

/* After the last block, with the status of this rank's. Joins the ranks' tallies, and requires an
 * observed cell. */
rec_status conclude_observation(rec_status status, struct term *term,
                                const struct problem *problem);

/* Fills the term's data, noise and tally. */
rec_status observation_read(struct term *term, const struct problem *problem);

/* A whole inspection, which needs no prior. */
rec_status inspect_data(struct inspection *inspection, const struct problem *problem,
                        struct workspace *workspace);

/* The smallest sigma outside the mask, in the user's units; 1 if there is none. */
rec_status least_noise(const struct problem *problem, struct workspace *workspace, double *sigma);

#endif
