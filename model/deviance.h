/* The deviance of one data set and its gradient by x, while the numbers of its model vary. It
 * serves a scalar map with a nonlinear model, and any set of a joint posterior. */
#ifndef MODEL_DEVIANCE_H
#define MODEL_DEVIANCE_H

#include "model/posterior.h"

struct deviance {
  const struct posterior *posterior;
  const struct data_set *set; /* NULL for a scalar map */
  const struct chain *chain;
  struct vector *cells[MOST_COMPONENTS]; /* for a scalar map's prediction, and then its gradient */
  struct vector *damping;                /* which a mixture's kernel must write; else NULL */
};

/* A set's numbers as they are now. The tables and the data keep those that were prepared. */
struct variation {
  struct model model;    /* of which the numbers of model/fitted.h count */
  double variance_scale; /* on the prior's variance, for a model that depends on it */
};

/* How much of the chain must run again. */
enum first_stage { FROM_MODES, FROM_MAP, FROM_SIGNAL };

/* After the method is planned. A scalar map works in the posterior's field and signal. */
struct deviance deviance_plan(const struct posterior *posterior, int set);

/* Its f, after deviance_make_signal; NULL for the linear model. */
struct vector *deviance_signal(const struct deviance *own);

/* That of the prepared posterior. */
struct variation deviance_unvaried(const struct deviance *own);

/* The linear model's prediction becomes gain times it plus the shift. */
struct scaling deviance_scaling(const struct deviance *own, const struct variation *variation,
                                int channel);

/* -2 ln L, with the terms that depend on the noise's scale. It is NaN if the caller's model fails.
 */
double deviance_evaluate(const struct deviance *own, const struct variation *variation,
                         struct vector *x, enum first_stage first);

/* After that. */
void deviance_make_signal(const struct deviance *own, const struct variation *variation);

/* Straight after an evaluation: total += the gradient of half of it. */
void deviance_add_gradient(const struct deviance *own, const struct vector *total);

#endif
