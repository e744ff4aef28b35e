/* How gravity has moved the field, as the caller states it. */
#ifndef MODEL_GRAVITY_SETTINGS_H
#define MODEL_GRAVITY_SETTINGS_H

/* What its buffers depend on. It has no padding, so it compares as bytes. */
struct gravity_layout {
  int order;     /* of Lagrangian perturbation theory; 0 for no gravity */
  int is_radial; /* redshift space is about an observer, and not along the last axis */
};

struct gravity_settings {
  struct gravity_layout layout;
  double growth_rate;
  double observer[3]; /* from the corner of the first cell, along the user's axes */
};

#endif
