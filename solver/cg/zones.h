/* What solver/cg/preconditioner.h applies, once it is built. */
#ifndef SOLVER_CG_ZONES_H
#define SOLVER_CG_ZONES_H

#include "engine/basic_kernels.h"
#include "model/term.h"
#include "solver/cg/preconditioner_kernels.h"

struct zone {
  struct noise_levels levels;
  bool fills_holes;
  double lift; /* added to C at k = 0 */
};

struct zones {
  struct workspace *workspace;
  struct vector *fills, *blur; /* F, and the table of G */
  double blur_peak;            /* G at k = 0 */
  double fading;               /* added to G D */
  const struct vector *noise, *response;

  int count;
  struct zone zone[MOST_ZONES];
};

static inline void filter_by_blur(const struct zones *zones) {
  engine_modes(&zones->workspace->engine, FILTER, CALL(multiply, NULL, .factor = zones->blur));
}

/* Of log2 (pivot + N), over the informative cells. */
struct octaves {
  double cells, mean, scatter;
};

static inline struct octaves measure_octaves(const struct zones *zones,
                                             struct noise_levels levels) {
  struct noise_moments_sums sums;
  engine_sweep(&zones->workspace->engine,
               CALL(noise_moments, &sums, .noise = zones->noise, .levels = levels));
  const double mean = sums.logs / sums.cells;
  return (struct octaves){sums.cells, mean,
                          sqrt(fmax(sums.squared_logs / sums.cells - mean * mean, 0))};
}

#endif
