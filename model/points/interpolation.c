#include "model/points/interpolation.h"

static struct weighting weighting_of(const struct interpolation *own, int channel, int component,
                                     bool adds) {
  return (struct weighting){own->sight == SIGHT_PLAIN
                                ? NULL
                                : own->sights[channel * own->op.domain.components + component],
                            adds};
}

void interpolate_component(const struct interpolation *own, int channel, int component,
                           const struct vector *cells, const struct vector *values, bool adds) {
  points_interpolate(&own->points.places, cells, values,
                     weighting_of(own, channel, component, adds));
}

void spread_channel(const struct interpolation *own, int channel, int component,
                    const struct vector *values, const struct vector *cells, bool adds) {
  points_spread(&own->points.places, values, cells, weighting_of(own, channel, component, adds));
}

static void apply(struct op *op, struct position at, struct vector *const *out) {
  const struct interpolation *own = (const struct interpolation *)op;
  for (int channel = 0; channel < op->range.components; channel++) {
    for (int component = 0, terms = 0; component < op->domain.components; component++) {
      if (sees_component(own, channel, component)) {
        interpolate_component(own, channel, component, at.origin[component], out[channel],
                              terms++ > 0);
      }
    }
  }
}

static void adjoint(struct op *op, MAYBE_UNUSED struct position at, struct vector *const *in,
                    struct vector *const *out) {
  const struct interpolation *own = (const struct interpolation *)op;
  for (int component = 0; component < op->domain.components; component++) {
    for (int channel = 0, terms = 0; channel < op->range.components; channel++) {
      if (sees_component(own, channel, component)) {
        spread_channel(own, channel, component, in[channel], out[component], terms++ > 0);
      }
    }
  }
}

static int count_sights(const struct interpolation *own) {
  return own->sight == SIGHT_PLAIN ? 0 : own->op.range.components * own->op.domain.components;
}

struct interpolation *interpolation_plan(struct workspace *workspace,
                                         const struct point_layout *layout, int components,
                                         int channels) {
  static const struct op_functions functions = {
      .apply = apply, .adjoint = adjoint, .tangent = tangent_of_linear};
  struct interpolation *own = workspace_state(workspace, sizeof *own);
  own->op = (struct op){
      &functions, workspace, {VECTOR_CELLS, components}, .range = {VECTOR_POINTS, channels}};
  own->sight = (enum sight)layout->sight;
  point_set_plan(&own->points, workspace, layout->room, layout->columns);

  const struct point_extent *extent = &own->points.places.extent;
  struct vector **values = NULL;
  own->values = workspace_empty_stack(workspace, VECTOR_POINTS, channels, &values);
  for (int i = 0; i < channels; i++) {
    values[i] = workspace_points(workspace, "prediction", extent);
  }
  for (int i = 0; i < count_sights(own); i++) {
    own->sights[i] = workspace_points(workspace, "points", extent);
  }
  return own;
}

/* A point at the observer sees nothing. */
static void look_outward(const struct interpolation *own, const double *position, double *sights) {
  double squares = 0;
  for (int axis = 0; axis < own->op.domain.components; axis++) {
    sights[axis] = position[axis] - own->observer[axis];
    squares += sights[axis] * sights[axis];
  }
  for (int axis = 0; axis < own->op.domain.components && squares > 0; axis++) {
    sights[axis] /= sqrt(squares);
  }
}

/* Shear turns by twice the angle. A vector's components are north and then east, which reverses it.
 */
static void turn_to_sky(const struct interpolation *own, const double *position, double *sights) {
  const struct turn turn = turn_of_east(&own->plane, position);
  sights[0] = sights[3] = own->is_spin_two ? 2 * turn.cos * turn.cos - 1 : turn.cos;
  sights[1] = own->is_spin_two ? 2 * turn.sin * turn.cos : -turn.sin;
  sights[2] = -sights[1];
}

void sights_at(const struct interpolation *own, int64_t point, double *sights) {
  double position[3] = {0};
  point_position(&own->points, point, position);
  (own->sight == SIGHT_RADIAL ? look_outward : turn_to_sky)(own, position, sights);
  for (int i = 0; i < count_sights(own); i++) {
    sights[i] *= own->signs[i];
  }
}

void interpolation_aim(struct interpolation *own, const struct model *model) {
  const int components = own->op.domain.components;
  const unsigned negated = model->instrument.negated;
  memcpy(own->observer, model->observer, sizeof own->observer);
  own->plane = tangent_plane_at(own->points.frame.centre);
  own->is_spin_two = is_spin_two(model->instrument.response);
  for (int i = 0; i < count_sights(own); i++) {
    own->signs[i] = (negated >> i / components ^ negated >> i % components) & 1 ? -1 : 1;
  }

  struct workspace *workspace = own->op.workspace;
  const struct point_extent *extent = &own->points.places.extent;
  for (struct block block = {0}; count_sights(own) > 0 && next_block_of(NULL, extent, &block);) {
    for (int64_t point = 0; point < block.cells; point++) {
      double sights[MOST_SIGHTS] = {0};
      sights_at(own, block.offset + point, sights);
      for (int i = 0; i < count_sights(own); i++) {
        ((double *)workspace->blocks[i])[point] = sights[i];
      }
    }
    for (int i = 0; i < count_sights(own); i++) {
      engine_write(&workspace->engine, own->sights[i], block.offset, block.cells,
                   workspace->blocks[i]);
    }
  }
}
