/* What the module over wcslib offers: a header's world coordinates, along some of its axes. */
#ifndef IO_FITS_WORLD_H
#define IO_FITS_WORLD_H

#include "base/text.h"

/* A cube's three, and the sky's two with a quadrilateralised cube's face. */
enum { MOST_WORLD_AXES = 6 };

enum world_kind { WORLD_LINEAR, WORLD_LONGITUDE, WORLD_LATITUDE, WORLD_SPECTRAL };

struct world_axis {
  int number; /* as in NAXISn */
  int length;
  enum world_kind kind;
  struct phrase type, unit;
  double step; /* from one cell to the next at the reference point, in that unit */
};

struct world {
  int count;
  struct world_axis axes[MOST_WORLD_AXES];
  struct phrase failure;
  void *solution;
};

struct wcs_module {
  /* The caller gives the number and length of each axis that it wants. Any other axis of the sky is
   * added after those. The world must be closed whether or not this succeeds. */
  bool (*open)(struct world *world, char *header, int cards);
  void (*close)(struct world *world);
  /* Pixels count from 1. False where the projection has no sky. */
  bool (*locate)(const struct world *world, const double *pixel, double *coordinates);
  /* How many of the second unit make the first; 0 if they do not convert. */
  double (*convert)(const char *unit, const char *wanted);
};

extern const struct wcs_module reconstruct_wcs;

#endif
