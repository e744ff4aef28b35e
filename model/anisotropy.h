/* An anisotropic prior P(|A k|), for a symmetric, positive matrix A along the user's axes. */
#ifndef MODEL_ANISOTROPY_H
#define MODEL_ANISOTROPY_H

#include "base/grid.h"

enum { WAVE_PRODUCTS = 6, MOST_SHEARS = 5 };

struct anisotropy {
  bool is_set; /* or else A is the identity, whatever `at` holds */
  double at[3][3];
};

/* k_0^2, k_1^2, k_2^2, k_0 k_1, k_0 k_2 and k_1 k_2; or a weight for each. */
struct wave_products {
  double of[WAVE_PRODUCTS];
};

/* The sign of a Nyquist component is open, so it counts as 0 in a product with another. */
struct wave_products wave_products_of(const struct grid *grid, const int64_t *mode);

/* The weights whose sum of products is |A k|^2. */
struct wave_products anisotropy_metric(const struct anisotropy *anisotropy);

/* ln |A k|, for k other than 0. */
double stretched_log(const struct wave_products *metric, const struct wave_products *products);

/* A determinant of 1 leaves this many free numbers. */
static inline int shear_count(int ndim) { return ndim * (ndim + 1) / 2 - 1; }

/* A = exp(B), where the shears are the entries of B, which is symmetric and has no trace. */
struct anisotropy anisotropy_of_shears(int ndim, const double *shears);

/* From ndim^2 numbers, row by row. False unless they are symmetric and positive definite. */
bool anisotropy_of_entries(struct anisotropy *anisotropy, int ndim, const double *entries);

/* Bounds on |A k| / |k|. */
struct stretches {
  double least, most;
};

struct stretches anisotropy_stretches(const struct anisotropy *anisotropy, int ndim);

#endif
