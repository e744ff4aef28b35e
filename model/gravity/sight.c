#include "model/gravity/sight.h"

#include "engine/basic_kernels.h"

void sight_plan(struct sightlines *sight, struct workspace *workspace, const struct clouds *clouds,
                const struct perturbation *perturbation, const char *name) {
  *sight = (struct sightlines){perturbation, .clouds = clouds};
  sight->position = by_axis_plan(workspace, name);
  sight->velocity = by_axis_plan(workspace, name);
}

void sight_prepare(struct sightlines *sight, const struct gravity_settings *settings,
                   double length_unit) {
  const struct grid *grid = sight->clouds->engine->grid;
  sight->growth_rate = settings->growth_rate;
  for (int axis = 0; axis < 3; axis++) {
    const bool is_dropped = grid->axis[axis] < 0;
    sight->cell_size[axis] = is_dropped ? 1 : cell_side(grid, axis) / length_unit;
    sight->corner[axis] = is_dropped ? 0
                                     : sight->cell_size[axis] / 2 -
                                           settings->observer[grid->axis[axis]] / length_unit;
  }
  sight->across_squared = 0;
  for (int axis = 0; axis < grid->ndim; axis++) {
    const double across = (grid->box[axis] / 2 - settings->observer[axis]) / length_unit;
    sight->across_squared += grid->shape[axis] == 1 ? across * across : 0;
  }
}

#define OPERANDS_OF(vectors)                                                                       \
  { (vectors).along[0], (vectors).along[(vectors).along[1] != NULL], (vectors).along[2] }

#define SIGHT_ARGUMENTS(sight)                                                                     \
  .position = OPERANDS_OF((sight)->position), .velocity = OPERANDS_OF((sight)->velocity),          \
  .counted = {1, (sight)->position.along[1] != NULL, 1},                                           \
  .cell_size = {(sight)->cell_size[0], (sight)->cell_size[1], (sight)->cell_size[2]},              \
  .across_squared = (sight)->across_squared

static struct flow velocity_along(const struct sightlines *sight, int axis) {
  return (struct flow){axis, sight->growth_rate, 2 * sight->growth_rate};
}

void sight_shift(const struct sightlines *sight, const struct vector *modes) {
  struct engine *engine = sight->clouds->engine;
  for (int axis = 0; axis < 3; axis++) {
    if (sight->position.along[axis]) {
      clouds_locate(sight->clouds, axis, sight->cell_size[axis], sight->corner[axis],
                    sight->position.along[axis]);
      perturbation_synthesise(sight->perturbation, modes, velocity_along(sight, axis));
      engine_store(engine, CALL(copy_out, NULL, sight->velocity.along[axis]));
    }
  }
  engine_sweep(engine, CALL(shift_along_sight, NULL, SIGHT_ARGUMENTS(sight),
                            .displacement = OPERANDS_OF(sight->clouds->displacement)));
}

void sight_shift_change(const struct sightlines *sight, const struct vector *modes,
                        struct by_axis change, const struct vector *spare) {
  struct engine *engine = sight->clouds->engine;
  for (int axis = 0; axis < 3; axis++) {
    if (sight->position.along[axis]) {
      perturbation_synthesise(sight->perturbation, modes, velocity_along(sight, axis));
      engine_store(engine, CALL(add_weighted, NULL, sight->position.along[axis], spare,
                                .keep = axis > 0, .factor = 1));
    }
  }
  engine_sweep(engine, CALL(change_along_sight, NULL, SIGHT_ARGUMENTS(sight), .radial = spare,
                            .change = OPERANDS_OF(change)));
}

void sight_pull(const struct sightlines *sight, struct by_axis slope, const struct vector *spare) {
  struct engine *engine = sight->clouds->engine;
  engine_sweep(engine, CALL(pull_along_sight, NULL, SIGHT_ARGUMENTS(sight), .radial = spare,
                            .slope = OPERANDS_OF(slope)));
  for (int axis = 0; axis < 3; axis++) {
    if (sight->position.along[axis]) {
      engine_load(engine, CALL(load_product, NULL, sight->position.along[axis], spare));
      perturbation_pull(sight->perturbation, velocity_along(sight, axis));
    }
  }
}
