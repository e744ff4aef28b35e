#include "model/pointwise.h"

#include "engine/basic_kernels.h"

struct pointwise {
  struct op op;
  const struct map *map;
  double constants[MOST_CONSTANTS];
  struct vector *stored[MOST_COMPONENTS];
  struct pointwise *tangent;
};

static struct vector *second_of(const struct pointwise *own, struct vector *const *components) {
  return own->map->components == 2 ? components[1] : NULL;
}

#define MAP_ARGUMENTS(own, at)                                                                     \
  .origin = {(at).origin[0], second_of(own, (at).origin)},                                         \
  .direction = {(at).direction[0], second_of(own, (at).direction)},                                \
  .stored = {(own)->stored[0], (own)->stored[1]}, .step = (at).step,                               \
  .constants = {(own)->constants[0], (own)->constants[1], (own)->constants[2],                     \
                (own)->constants[3]}

static void prepare(struct op *op, const struct model *model, const struct prior *prior) {
  struct pointwise *own = (struct pointwise *)op;
  if (own->map->prepare) {
    own->map->prepare(own->constants, model, prior);
  }
}

static void apply(struct op *op, struct position at, struct vector *const *out) {
  const struct pointwise *own = (const struct pointwise *)op;
  engine_sweep(&op->workspace->engine,
               CALL_WITH(own->map->apply, map_apply, NULL, MAP_ARGUMENTS(own, at), .out = out[0]));
}

static void adjoint(struct op *op, struct position at, struct vector *const *in,
                    struct vector *const *out) {
  const struct pointwise *own = (const struct pointwise *)op;
  engine_sweep(&op->workspace->engine,
               CALL_WITH(own->map->adjoint, map_adjoint, NULL, MAP_ARGUMENTS(own, at), .in = in[0],
                         .out = {out[0], second_of(own, out)}));
}

/* The slopes are the adjoint of ones. A map that stores them shares them with its tangent. */
static struct op *tangent(struct op *op, struct vector *const *at) {
  const struct pointwise *own = (const struct pointwise *)op;
  struct vector *const *slopes = own->tangent->stored;
  if (!own->stored[0]) {
    engine_sweep(&op->workspace->engine,
                 CALL(set_constant, NULL, .target = slopes[0], .constant = 1));
    adjoint(op, position_at(at), slopes, slopes);
  }
  return &own->tangent->op;
}

static struct map_compare_sums compare(struct op *op, struct position at,
                                       const struct comparison *with) {
  const struct pointwise *own = (const struct pointwise *)op;
  struct map_compare_sums sums;
  engine_sweep(&op->workspace->engine,
               CALL_WITH(own->map->compare[with->likelihood], map_compare, &sums,
                         MAP_ARGUMENTS(own, at), .data = with->data, .noise = with->noise,
                         .gradient = {with->gradient[0], second_of(own, with->gradient)},
                         .damping = with->damping, .noise_scale = exp(with->log_noise_scale),
                         .slack = with->slack, .bending = with->with_bend,
                         .covariance = with->covariance));
  return sums;
}

static void plan_slopes(struct op *op) {
  const struct pointwise *own = (const struct pointwise *)op;
  for (int i = 0; i < own->map->components; i++) {
    if (!own->tangent->stored[i]) {
      own->tangent->stored[i] = workspace_vector(op->workspace, "model", VECTOR_CELLS);
    }
  }
}

static struct pointwise *plan(struct workspace *workspace, const struct map *map) {
  static const struct op_functions functions = {prepare, apply,   adjoint,
                                                tangent, compare, .plan_tangent = plan_slopes};
  struct pointwise *own = workspace_state(workspace, sizeof *own);
  own->op = (struct op){
      &functions, workspace, {VECTOR_CELLS, map->components}, .range = {VECTOR_CELLS, 1}};
  own->map = map;
  return own;
}

static struct pointwise *plan_tangent(struct workspace *workspace, int components) {
  static const struct map maps[MOST_COMPONENTS] = {{KERNELS_OF_MAP(tangent_of_one)},
                                                   {KERNELS_OF_MAP(tangent_of_two)}};
  struct pointwise *own = plan(workspace, &maps[components - 1]);
  own->tangent = own;
  return own;
}

struct op *pointwise_plan(struct workspace *workspace, const struct map *map) {
  struct pointwise *own = plan(workspace, map);
  own->tangent = plan_tangent(workspace, map->components);
  return &own->op;
}

struct op *pointwise_plan_tabulated(struct workspace *workspace, struct vector *value,
                                    struct vector *slope) {
  static const struct map map = {KERNELS_OF_MAP(tabulated)};
  struct pointwise *own = plan(workspace, &map);
  own->tangent = plan_tangent(workspace, 1);
  own->stored[STORED_VALUE] = value;
  own->stored[STORED_SLOPE] = own->tangent->stored[0] = slope;
  return &own->op;
}

const void *pointwise_constants(const struct op *op) {
  return ((const struct pointwise *)op)->constants;
}
