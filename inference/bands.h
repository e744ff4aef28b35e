/* Sums over vectors of modes, by bands of |k|. They run on the host, for any back end. */
#ifndef INFERENCE_BANDS_H
#define INFERENCE_BANDS_H

#include "engine/workspace.h"
#include "inference/band_sums.h"

/* At least `gap` apart in k, and a factor of `ratio`, or more if they would be too many. */
struct bands bands_for(const struct grid *grid, double gap, double ratio, bool shares);

/* As many bands, of |A k|, which span its range on the grid. */
struct bands bands_stretched(struct bands bands, const struct anisotropy *anisotropy, int ndim);

/* Two vectors of modes, which a fit and the diagnostics share. */
struct mode_pair {
  struct workspace *workspace;
  struct vector *a, *b;
};

struct mode_pair mode_pair_plan(struct workspace *workspace);

/* The sum `a` is of a function of k that both parts of each mode hold. */
void bands_add(const struct mode_pair *pair, const struct bands *bands, struct band_sums *sums);

/* b = a times the factors of the nodes, interpolated. */
void bands_weigh(const struct mode_pair *pair, const struct bands *bands, const double *factors);

#endif
