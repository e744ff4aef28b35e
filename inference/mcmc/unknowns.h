/* What a chain samples beside the field: the fitted numbers, and then ln P at the spectrum's nodes.
 *
 * Each has a coordinate t, which is 0 at the value that the posterior was prepared with. A number
 * with a lower limit, or a sign to keep, is that limit plus a multiple of exp(t). */
#ifndef INFERENCE_MCMC_UNKNOWNS_H
#define INFERENCE_MCMC_UNKNOWNS_H

#include "inference/estimate.h"

enum { MOST_UNKNOWNS = MOST_FITTED + MOST_NODES };

struct unknowns {
  int count, first_node;
  const struct fitted *fitted;
  struct coordinate {
    double prepared;
    double limit; /* or -infinity */
    double given; /* the coordinate of the prior's centre */
    enum parameter_role role;
  } at[MOST_UNKNOWNS];
  struct bands nodes;
};

/* The estimate names them, and the problem holds their values. */
void unknowns_begin(struct unknowns *unknowns, const struct estimate *estimate,
                    struct problem *problem);

double unknown_value(const struct unknowns *unknowns, int index, double t);

/* Returns -ln of the prior, and adds minus its gradient to `forces`. */
double unknowns_prior(const struct unknowns *unknowns, const double *t, double *forces);

#endif
