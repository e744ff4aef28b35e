/* Reads data, noise and mask into the solver's vectors and units, by engine/intake.h. */
#ifndef SOLVER_OBSERVATION_H
#define SOLVER_OBSERVATION_H

#include "solver/prior.h"

struct observation {
  double offset;        /* subtracted from the data first, in the user's units */
  double excess;        /* times N, subtracted next; it takes excess^2 sum N out of chi2 */
  double most_variance; /* past which a cell is unobserved; 0 for MOST_VARIANCE */
  double tally[TALLY_COUNT];
};

/* Changes when the noise or the observed cells do. */
uint64_t observation_hash(const struct observation *observation);

/* Over the observed cells, unweighted. */
double variance_of_data(const double *tally);

/* Leaves one block's data in the workspace's blocks[0] and its noise variance in blocks[1], with 0
 * in each unobserved cell, and adds it to the tally. With NULL `data` it takes zeros for them. */
rec_status observe_block(struct observation *observation, const struct problem *problem,
                         const struct prior *prior, const struct source *data,
                         struct workspace *workspace, const struct block *block);

/* After the last block, with the status of this rank's. Joins the ranks' tallies, and requires an
 * observed cell. */
rec_status conclude_observation(rec_status status, const struct problem *problem,
                                struct engine *engine, struct observation *observation);

/* Fills the workspace's `noise` and `residual`, with zeros in the unobserved cells. */
rec_status observation_read(struct observation *observation, const struct problem *problem,
                            const struct prior *prior, struct workspace *workspace);

/* The smallest sigma outside the mask, in the user's units; 1 if there is none. */
rec_status least_noise(const struct problem *problem, struct workspace *workspace, double *sigma);

#endif
