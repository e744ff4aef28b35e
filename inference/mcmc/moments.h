/* The mean and the scatter of the samples, in memory that does not grow with them: of the fields,
 * and for each data set of its signal and of its predictions at targets. */
#ifndef INFERENCE_MCMC_MOMENTS_H
#define INFERENCE_MCMC_MOMENTS_H

#include "inference/mcmc/potential.h"
#include "inference/sampling.h"

/* `squares` sums the squared distances from the mean. */
struct running_moments {
  struct vector *mean, *squares;
};

struct moments {
  const struct potential *potential;
  struct sampling *sampling; /* which counts the samples, and holds the last */
  struct running_moments of_fields;
  struct moments_of_set {
    struct running_moments of_signal, of_predictions;
    /* At the maximum, where the chains would overwrite them; or NULL. */
    struct vector *signal, *density;
  } of_set[MOST_SETS];
};

void moments_plan(struct moments *moments, const struct potential *potential,
                  struct sampling *sampling);

/* Straight after the solve. */
void moments_keep_maximum(const struct moments *moments);

void moments_begin(const struct moments *moments);

/* Of the potential's last evaluation, whose fields are the sampling's draw. */
void moments_add(const struct moments *moments);

void moments_snapshot(const struct moments *moments, const struct snapshot *snapshot);

#endif
