/* Fisher scoring under weak priors: from the slopes of one round to its step. */
#ifndef INFERENCE_SCORING_H
#define INFERENCE_SCORING_H

#include "inference/marginal.h"

/* What one round hands to the next. The unknowns are logarithms: of P at the first `nodes`, and
 * then of factors. */
struct scoring {
  int nodes;
  double start[MOST_ROWS], moved[MOST_ROWS], previous[MOST_ROWS]; /* the last is a step */
  double accuracy, share;
  double unmeasured; /* how far the unknowns have moved since the information was measured */
  bool is_near;
  struct matrix information;
};

struct scoring_step {
  double change[MOST_ROWS];
  double size;              /* of its largest part, in errors; NaN if there is no step */
  double length;            /* and in the unknowns' own units */
  double shrinkage;         /* over the previous near step; NaN if there was none */
  struct matrix covariance; /* without the factors' flat priors */
};

/* By the measured information if the round is near, and otherwise by the slopes' Fisher matrix. */
void scoring_find_step(struct scoring *scoring, const struct marginal *marginal,
                       const struct slopes *slopes, struct scoring_step *step);

/* The factor by which the slopes' Fisher matrix understates the variances that the measured
 * information gives, in the geometric mean. */
double scoring_coupling(const struct scoring *scoring, const struct slopes *slopes, int unknowns);

#endif
