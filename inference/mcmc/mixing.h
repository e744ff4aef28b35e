/* Whether chains agree: the rank-normalised split R-hat and the bulk effective sample size of
 * Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021), as in Stan and ArviZ. */
#ifndef INFERENCE_MCMC_MIXING_H
#define INFERENCE_MCMC_MIXING_H

#include <stdint.h>

enum { MIXING_BYTES_FOR_A_ROW = 24, FEWEST_DRAWS_TO_JUDGE = 8 };

struct mixing {
  double r_hat, effective_samples;
};

/* Value i is of chain i mod `chains`, and a last round that is not whole is left out. Both numbers
 * are NaN if a chain has too few draws, or all are the same. */
struct mixing mixing_of(const double *values, int64_t rows, int chains, void *scratch);

#endif
