/* The unknowns' mass: the curvature of U by their coordinates, as a dense matrix. */
#ifndef INFERENCE_MCMC_INERTIA_H
#define INFERENCE_MCMC_INERTIA_H

#include "inference/mcmc/potential.h"

struct inertia {
  int count;                                  /* 0 while the unknowns are held still */
  double root[MOST_UNKNOWNS * MOST_UNKNOWNS]; /* L, with L L' the mass, in rows of `count` */
  coordinates diagonal;                       /* of the mass */
  coordinates steps;                          /* for the differences that measure it */
};

/* At this point, by differences of the forces. It also sets the potential's leans and nudges, which
 * moves the y that goes with a given w. Returns how many evaluations it took. */
int inertia_measure(struct inertia *inertia, struct potential *potential, struct vector *y,
                    const double *t, bool is_far);

/* speeds += step M^-1 forces. Returns forces' M^-1 forces. */
double inertia_kick(const struct inertia *inertia, const double *forces, double step,
                    double *speeds);

/* speeds += size times noise of the covariance M^-1, from unit Gaussians. */
void inertia_add_noise(const struct inertia *inertia, const double *white, double size,
                       double *speeds);

#endif
