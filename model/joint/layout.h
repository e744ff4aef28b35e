/* What the buffers and tables of a joint posterior depend on. The structs have no padding, so they
 * compare as bytes. */
#ifndef MODEL_JOINT_LAYOUT_H
#define MODEL_JOINT_LAYOUT_H

#include "model/points/layout.h"
#include "model/problem.h"

/* A channel is one component of one data set. A latent field is a field, or the correlated noise of
 * one channel. */
enum { MOST_SETS = REC_MOST_SETS, MOST_CHANNELS = 24, MOST_LATENTS = 12 };

struct set_layout {
  const struct model_kind *kind;
  int64_t operator_length; /* the caller's operator folds its data into whole grids */
  struct point_layout points, targets;
  int channels, components; /* the second is of the instrument */
  int seen_fields;          /* a bit for each */
  int response_parts;       /* enum entry_parts */
  int gain_components;
  int has_instrument, has_noise_power, has_counts;
  struct gravity_layout gravity;
};

struct joint_layout {
  int set_count; /* 0 for a single scalar map */
  int fields, channels, latents;
  int is_correlated, is_linear;
  struct set_layout sets[MOST_SETS];
};

static inline bool has_points(const struct joint_layout *layout) {
  bool has = false;
  for (int i = 0; i < layout->set_count; i++) {
    has |= layout->sets[i].points.rows > 0;
  }
  return has;
}

#endif
