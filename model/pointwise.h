/* The operator that applies a map of model/pointwise_kernels.h to each cell. */
#ifndef MODEL_POINTWISE_H
#define MODEL_POINTWISE_H

#include "model/operator.h"

struct map {
  int components;
  const struct kernel *apply, *adjoint, *compare[LIKELIHOOD_COUNT];

  /* Fills the map's own struct of constants, in the solver's units; or NULL. */
  void (*prepare)(void *constants, const struct model *model, const struct prior *prior);
};

/* All but `prepare`. */
#define KERNELS_OF_MAP(name)                                                                       \
  .components = name##_components, .apply = &name##_apply_kernel,                                  \
  .adjoint = &name##_adjoint_kernel,                                                               \
  .compare = {[GAUSSIAN] = &name##_gaussian_kernel, [POISSON] = &name##_poisson_kernel}

struct op *pointwise_plan(struct workspace *workspace, const struct map *map);

/* For a map whose values and slopes someone else fills in. */
struct op *pointwise_plan_tabulated(struct workspace *workspace, struct vector *value,
                                    struct vector *slope);

/* What the map's `prepare` filled. */
const void *pointwise_constants(const struct op *op);

#endif
