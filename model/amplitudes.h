/* The root of a spectrum over a strip of a table. */
#ifndef MODEL_AMPLITUDES_H
#define MODEL_AMPLITUDES_H

#include "engine/tables.h"
#include "model/problem.h"

/* The square of a smaller amplitude would leave the range of single precision. */
#define LEAST_AMPLITUDE 1e-15

static inline double unless_negligible(double amplitude) {
  return fabs(amplitude) < LEAST_AMPLITUDE ? 0 : amplitude;
}

/* The largest ln P of a field on the grid, from its spectrum or the problem's power function. */
rec_status find_log_peak(const struct problem *problem, const struct spectrum *spectrum,
                         struct workspace *workspace, double *log_peak);

/* ln |A k|, with k_min in place of k = 0: `log_k` itself, or under an anisotropy `room`. Tables
 * are then whole, so the strip may also be of a vector of modes. */
const double *stretched_log_k(const struct engine *engine, const struct anisotropy *anisotropy,
                              const struct strip *strip, const double *log_k, double *room);

/* sqrt(P / unit), from the spectrum, or from the strip's `powers` unless they are NULL. */
void strip_amplitudes(const struct engine *engine, const struct spectrum *spectrum, double log_unit,
                      const struct strip *strip, const double *log_k, const double *powers,
                      double *out);

#endif
