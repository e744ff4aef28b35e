#include "setup/seam.h"

/* Fewer decide nothing, since the PSF makes neighbours alike. */
enum { LEAST_LINES = 32 };

/* A blur that wraps round one axis mostly wraps round all, so the others need less proof. */
static const double most_if_another_wraps = 2;

/* The steps into the last cell, across the edges, and out of the first cell. */
enum { BEFORE, ACROSS, AFTER, STEPS };

/* The PSF summed over its other axes is what it makes of a jump of 1. */
static void spread_jump(const struct psf *psf, int ndim, int axis, double steps[STEPS]) {
  int64_t stride = 1;
  for (int later = axis + 1; later < ndim; later++) {
    stride *= psf->shape[later];
  }
  for (int64_t cell = 0; cell < psf->cells; cell++) {
    const int64_t step = cell / stride % psf->shape[axis] - psf->shape[axis] / 2 + ACROSS;
    if (step >= BEFORE && step <= AFTER) {
      steps[step] += psf->values[cell];
    }
  }
}

static bool measure_steps(const struct line_end ends[2], double steps[STEPS]) {
  if (ends[0].cells[0] * ends[0].cells[1] * ends[1].cells[0] * ends[1].cells[1] == 0) {
    return false;
  }
  steps[BEFORE] = ends[1].sum[0] - ends[1].sum[1];
  steps[ACROSS] = ends[0].sum[0] - ends[1].sum[0];
  steps[AFTER] = ends[0].sum[1] - ends[0].sum[0];
  return true;
}

/* The mean square of the steps beside each jump, less the PSF's share of it, over that of the steps
 * themselves. In a cut-out they owe nothing to the jump, so this is well above 1. */
static double unexplained(const struct edges *edges, int axis, const struct psf *psf) {
  double spread[STEPS] = {0};
  spread_jump(psf, edges->ndim, axis, spread);
  double squares = 0;
  double squares_left = 0;
  int lines = 0;
  for (int line = 0; line < MOST_LINES && spread[ACROSS] > 0; line++) {
    double steps[STEPS];
    if (!measure_steps(edges->lines[axis][line], steps)) {
      continue;
    }
    lines++;
    for (int side = BEFORE; side <= AFTER; side += AFTER - BEFORE) {
      squares += pow(steps[side], 2);
      squares_left += pow(steps[side] - steps[ACROSS] * spread[side] / spread[ACROSS], 2);
    }
  }
  return lines >= LEAST_LINES && squares > 0 ? squares_left / squares : INFINITY;
}

struct edge_jump judge_seam(const struct edges *edges, int axis, const struct psf *psf) {
  double most = 1;
  for (int other = 0; other < edges->ndim; other++) {
    most = other != axis && unexplained(edges, other, psf) < 1 ? most_if_another_wraps : most;
  }
  return unexplained(edges, axis, psf) < most ? (struct edge_jump){PERIODIC, 1, 0}
                                              : edges_judge(edges, axis);
}
