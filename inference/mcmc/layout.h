/* What the buffers of Markov chains depend on. */
#ifndef INFERENCE_MCMC_LAYOUT_H
#define INFERENCE_MCMC_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

enum { MOST_CHAINS = 16 };

struct mcmc_layout {
  int chains; /* 0 unless they draw the samples */
  int64_t samples;
  bool fits;                       /* by a chain of its own, before the solve */
  bool has_unknowns, has_spectrum; /* beside the field; the second is among the first */
};

static inline bool runs_chains(const struct mcmc_layout *layout) {
  return layout->chains > 0 || layout->fits;
}

static inline bool same_mcmc(const struct mcmc_layout *a, const struct mcmc_layout *b) {
  return a->chains == b->chains && a->samples == b->samples && a->fits == b->fits &&
         a->has_unknowns == b->has_unknowns && a->has_spectrum == b->has_spectrum;
}

#endif
