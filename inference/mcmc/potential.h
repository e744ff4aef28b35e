/* U = -ln of the posterior of the field and the unknowns t, and the forces on both.
 *
 * The tables stay as they were prepared, so a spectrum that varies acts on the modes that they are
 * given. With r the root of P over the prepared one, and w the whitened modes,
 *
 *   x = r w,    w = y + pull r^-firmness centre,    U = (w' w + deviance(x)) / 2 - ln prior(t).
 *
 * A chain moves y. At a fixed w, a change of P or of a bias would move the part of the field that
 * the data have measured, and so could only be tiny. So w leans against the change, along its
 * mean. That is a shift, which leaves the volume and the posterior as they are. */
#ifndef INFERENCE_MCMC_POTENTIAL_H
#define INFERENCE_MCMC_POTENTIAL_H

#include "inference/mcmc/layout.h"
#include "inference/mcmc/unknowns.h"
#include "model/deviance.h"
#include "model/joint/layout.h"

/* The coordinates have one more place, for an addition to ln pull. */
typedef double coordinates[MOST_UNKNOWNS + 1];

struct potential {
  struct posterior *posterior;
  struct problem *problem;
  struct unknowns unknowns;
  struct deviance sets[MOST_SETS];
  struct vector *force;
  struct vector *moved, *centre;       /* x and the centre, if there are unknowns */
  struct vector *log_ratio, *firmness; /* tables, if the spectrum is among them */
  struct mode_pair by_node;            /* the forces on ln r, and ones */

  /* ln pull = -sum of lean (t - reference). A force on a fitted number is a difference of the
   * deviance, over its nudge. */
  coordinates lean, reference, nudge;

  /* Of the last evaluation. */
  struct vector *x;
  struct variation variations[MOST_SETS];
  double chi2;
};

void potential_plan(struct potential *own, struct posterior *posterior,
                    const struct mcmc_layout *layout);

/* For a posterior that is prepared and read. It starts with y = w. */
void potential_begin(struct potential *own, const struct estimate *estimate,
                     struct problem *problem);

/* Sets `force`, and unless they are NULL the forces on t. */
double potential_evaluate(struct potential *own, struct vector *y, const double *t, double *forces);

/* After that: sets the fields in cells, and each set's signal. */
void potential_show(const struct potential *own, struct vector *fields);

/* They may be one vector. */
void potential_from_whitened(struct potential *own, struct vector *w, const double *t,
                             struct vector *y);
void potential_to_whitened(struct potential *own, struct vector *y, const double *t,
                           struct vector *w);

/* Takes the centre from the mean of x, which goes with these coordinates, and leans on nothing. */
void potential_recentre(struct potential *own, struct vector *mean, const double *t);

#endif
