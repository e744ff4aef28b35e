/* The kernels of a pointwise map: a function f of one or two components in a single cell. A map is
 * written as `struct local NAME_map(struct map_cell)`, and DEFINE_MAP_KERNELS makes the rest. */
#ifndef MODEL_POINTWISE_KERNELS_H
#define MODEL_POINTWISE_KERNELS_H

#include "model/likelihood_kernels.h"

enum { MOST_COMPONENTS = 2, MOST_CONSTANTS = 4 };

struct map_cell {
  int64_t i;
  const real_input *origin, *direction;
  real step;
  const void *constants;    /* the map's own struct of reals */
  const real_input *stored; /* for the maps at the end of this file */
};

INLINE real component_of(struct map_cell cell, int component) {
  return cell.origin[component][cell.i] + cell.step * cell.direction[component][cell.i];
}

/* A symmetric matrix over the components. */
struct symmetric {
  real first, cross, second;
};

/* f, and its derivatives by each component. */
struct local {
  struct prediction f;
  real by_first, by_second;
  struct symmetric bend; /* the second derivatives, which may be left at 0 */
};

/* The trace of their product. */
INLINE real contract(struct symmetric a, struct symmetric b) {
  return a.first * b.first + 2 * a.cross * b.cross + a.second * b.second;
}

INLINE struct symmetric add_symmetric(struct symmetric a, real factor, struct symmetric b) {
  return (struct symmetric){a.first + factor * b.first, a.cross + factor * b.cross,
                            a.second + factor * b.second};
}

/* Operands that a map has no use for are NULL. */
#define MAP_OPERANDS                                                                               \
  READS(origin[MOST_COMPONENTS], direction[MOST_COMPONENTS], stored[MOST_COMPONENTS])
#define MAP_SCALARS SCALARS(step, constants[MOST_CONSTANTS])
#define THIS_CELL                                                                                  \
  ((struct map_cell){i, arg->origin, arg->direction, arg->step, arg->constants, arg->stored})

KERNEL_ARGUMENTS(map_apply, MAP_OPERANDS, WRITES(out), MAP_SCALARS)
KERNEL_ARGUMENTS(map_adjoint, MAP_OPERANDS, READS(in), WRITES(out[MOST_COMPONENTS]), MAP_SCALARS)

/* The map, a likelihood and the adjoint in one pass. It also gives what a preconditioner needs: the
 * Gauss-Newton curvature H of the cell, and a damping of 1 / (1 + its signal to noise). For two
 * components, a `bending` of 1 adds the rest of the curvature to H, where that raises it. */
KERNEL_ARGUMENTS(map_compare, MAP_OPERANDS, READS(data, noise), WRITES(gradient[MOST_COMPONENTS]),
                 WRITES_FLOATS(damping), MAP_SCALARS, SCALARS(noise_scale, slack, bending),
                 SCALAR_STRUCT(struct symmetric covariance),
                 SUMS(deviance, slope, damping, damped_first, damped_cross, damped_second))

INLINE void pass_back(const struct map_compare_bound *arg, int64_t i, int components,
                      struct local local, struct cell_misfit misfit,
                      struct map_compare_sums *term) {
  const real by_first = if_observed(arg->noise[i], local.by_first);
  struct symmetric curvature = {misfit.curvature * by_first * by_first, 0, 0};
  term->slope = product(misfit.gradient * by_first, arg->direction[0][i]);
  if (components == 2) {
    const real by_second = if_observed(arg->noise[i], local.by_second);
    curvature.cross = misfit.curvature * by_first * by_second;
    curvature.second = misfit.curvature * by_second * by_second;
    /* Where f peaks short of its datum its slope is 0, and only its bend holds the cell. */
    const real pull = arg->bending * misfit.gradient;
    curvature = add_symmetric(
        curvature, pull * contract(arg->covariance, local.bend) > 0 ? pull : 0, local.bend);
    term->slope += product(misfit.gradient * by_second, arg->direction[1][i]);
    arg->gradient[1][i] = misfit.gradient * by_second;
  }
  const real damping = 1 / (1 + larger(contract(arg->covariance, curvature), 0));
  arg->gradient[0][i] = misfit.gradient * by_first;
  arg->damping[i] = (float)damping;
  term->deviance = misfit.deviance;
  term->damping = damping;
  term->damped_first = damping * curvature.first;
  term->damped_cross = damping * curvature.cross;
  term->damped_second = damping * curvature.second;
}

#define DEFINE_COMPARISON(map, components, likelihood)                                             \
  CELL_KERNEL_WITH(map##_##likelihood, map_compare) {                                              \
    const struct local local = map##_map(THIS_CELL);                                               \
    const real noise = arg->noise_scale * arg->noise[i];                                           \
    pass_back(arg, i, components, local,                                                           \
              likelihood(arg->data[i], noise, arg->slack, where_observed(noise, local.f)), term);  \
    return 0;                                                                                      \
  }

#define DEFINE_MAP_KERNELS(map, components)                                                        \
  enum { map##_components = (components) };                                                        \
  CELL_KERNEL_WITH(map##_apply, map_apply) {                                                       \
    arg->out[i] = map##_map(THIS_CELL).f.value;                                                    \
    return 0;                                                                                      \
  }                                                                                                \
  CELL_KERNEL_WITH(map##_adjoint, map_adjoint) {                                                   \
    const struct local local = map##_map(THIS_CELL);                                               \
    const real in = arg->in[i];                                                                    \
    arg->out[0][i] = in * local.by_first;                                                          \
    if ((components) == 2) {                                                                       \
      arg->out[1][i] = in * local.by_second;                                                       \
    }                                                                                              \
    return 0;                                                                                      \
  }                                                                                                \
  DEFINE_COMPARISON(map, components, gaussian)                                                     \
  DEFINE_COMPARISON(map, components, poisson)

#define LIST_MAP_KERNELS(CELL, map)                                                                \
  CELL(map##_apply)                                                                                \
  CELL(map##_adjoint)                                                                              \
  CELL(map##_gaussian)                                                                             \
  CELL(map##_poisson)

/* ---- Maps whose slopes were worked out beforehand ---- */

/* The caller's function has been at work on the host. */
enum { STORED_SLOPE, STORED_VALUE };
INLINE struct local tabulated_map(struct map_cell cell) {
  return (struct local){.f = prediction_of(cell.stored[STORED_VALUE][cell.i]),
                        .by_first = cell.stored[STORED_SLOPE][cell.i]};
}
DEFINE_MAP_KERNELS(tabulated, 1)

/* The tangent of a map of one component, and of two. Each stores its slopes. */
INLINE struct local tangent_of_one_map(struct map_cell cell) {
  const real slope = cell.stored[0][cell.i];
  return (struct local){.f = prediction_of(slope * component_of(cell, 0)), .by_first = slope};
}
DEFINE_MAP_KERNELS(tangent_of_one, 1)

INLINE struct local tangent_of_two_map(struct map_cell cell) {
  const real first = cell.stored[0][cell.i];
  const real second = cell.stored[1][cell.i];
  return (struct local){
      .f = prediction_of(first * component_of(cell, 0) + second * component_of(cell, 1)),
      .by_first = first,
      .by_second = second};
}
DEFINE_MAP_KERNELS(tangent_of_two, 2)

#define STORED_MAP_KERNELS(CELL, MODE)                                                             \
  LIST_MAP_KERNELS(CELL, tabulated)                                                                \
  LIST_MAP_KERNELS(CELL, tangent_of_one) LIST_MAP_KERNELS(CELL, tangent_of_two)

#endif
