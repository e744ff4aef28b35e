/* The inverse that H = 1 + A' N^-1 A would have if each channel had one weight in every cell, and
 * each model one slope. It is a small matrix for each mode. */
#ifndef SOLVER_JOINT_STATIONARY_H
#define SOLVER_JOINT_STATIONARY_H

#include "model/joint/joint.h"

/* Conjugate gradients mend many cells of less weight sooner than many of more, so the first lies
 * near the largest. The short modes that a coarse grid leaves do better under the second: the mean
 * over all cells, but at least half of the first. */
enum uniform_weight { HIGH_WEIGHT, MIDDLE_WEIGHT };

/* Of the diagonal of that H, which is the signal to noise of a mode. */
struct contrast {
  double peak;    /* about the largest */
  double at_edge; /* the geometric mean, around a given |k| */
  double weight;  /* the largest of the channels' */
};

/* At the last linearisation. It overwrites the posterior's stacks of cells. */
struct contrast stationary_build(const struct joint *joint, const struct mode_matrix *inverse,
                                 enum uniform_weight kind, double k_edge);

/* Its two halves. The second multiplies the weights by a factor. */
struct uniform_weights {
  double of_row[MOST_SETS][MOST_PARTS];
  double passed[MOST_SETS]; /* the share of white noise that a probed set's instrument passes */
};

struct uniform_weights stationary_weigh(const struct joint *joint, enum uniform_weight kind);
struct contrast stationary_invert(const struct joint *joint, const struct uniform_weights *weights,
                                  double factor, const struct mode_matrix *inverse, double k_edge);

#endif
