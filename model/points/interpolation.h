/* The operator from the components on the grid to the channels at a table's points. */
#ifndef MODEL_POINTS_INTERPOLATION_H
#define MODEL_POINTS_INTERPOLATION_H

#include "model/operator.h"
#include "model/points/layout.h"
#include "model/points/point_set.h"
#include "model/points/sky.h"

enum { MOST_SIGHTS = 4 };

struct interpolation {
  struct op op;
  struct point_set points;
  struct vector *values; /* a stack of the channels, to work in */

  enum sight sight;
  struct vector *sights[MOST_SIGHTS]; /* [channel][component], unless the sight is plain */
  double signs[MOST_SIGHTS];          /* on those, since the components already hold --negate */
  double observer[3];
  struct tangent_plane plane;
  bool is_spin_two;
};

struct interpolation *interpolation_plan(struct workspace *workspace,
                                         const struct point_layout *layout, int components,
                                         int channels);

/* After its points have been read. */
void interpolation_aim(struct interpolation *own, const struct model *model);

static inline bool sees_component(const struct interpolation *own, int channel, int component) {
  return own->sight != SIGHT_PLAIN || channel == component;
}

/* One point's sights, on the host. */
void sights_at(const struct interpolation *own, int64_t point, double *sights);

/* The part of the operator, and of its adjoint, between a channel and a component that it sees. */
void interpolate_component(const struct interpolation *own, int channel, int component,
                           const struct vector *cells, const struct vector *values, bool adds);
void spread_channel(const struct interpolation *own, int channel, int component,
                    const struct vector *values, const struct vector *cells, bool adds);

static inline void interpolate(struct interpolation *own, struct vector *const *cells,
                               struct vector *const *values) {
  own->op.functions->apply(&own->op, position_at(cells), values);
}

static inline void spread(struct interpolation *own, struct vector *const *values,
                          struct vector *const *cells) {
  own->op.functions->adjoint(&own->op, position_at(cells), values, cells);
}

#endif
