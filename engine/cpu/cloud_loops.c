/* Compiled for each precision and instruction set. Where each particle of a batch lands is worked
 * out across the particles, and its cloud is then taken in rows of four cells, of which the last
 * has no weight. */
#include "engine/cpu/cloud_loops.h"

#include "base/grid.h"
#include "engine/kernel.h"

#include <string.h>

#define EACH_STEP(step) _Pragma("GCC unroll 3") for (int step = 0; (step) < 3; (step)++) // NOLINT

/* Neighbours' clouds overlap in part, and a load that overlaps part of a recent store must wait for
 * it. So a deposit takes particles this far apart in turn. */
enum { BATCH = 64, INTERLEAVING = 8 };

typedef real quad __attribute__((vector_size(4 * sizeof(real))));
typedef real loose_quad __attribute__((vector_size(4 * sizeof(real)), aligned(sizeof(real))));

/* The second index is the step + 1. */
struct batch {
  int64_t first; /* in the slab's vectors */
  int count;
  int32_t cell[3][3][BATCH];
  real weight[2][3][BATCH], offset[3][BATCH];
};

/* The planes that a task may touch. */
struct window {
  int64_t first, planes, plane_cells;
  real *cells, *elsewhere;
};

INLINE bool is_inside(const struct window *window, int32_t plane) {
  return (uint64_t)(plane - window->first) < (uint64_t)window->planes;
}

INLINE real *plane_at(const struct window *window, int32_t plane) {
  return is_inside(window, plane) ? window->cells + (plane - window->first) * window->plane_cells
                                  : window->elsewhere;
}

INLINE void land(const struct cloud_pass *pass, int axis, int32_t start, struct batch *batch) {
  const real *displacement = (const real *)pass->displacement[axis] + batch->first;
  const int32_t side = (int32_t)pass->n[axis];
  const int count = batch->count;
#pragma omp simd
  for (int j = 0; j < count; j++) {
    const struct landing landing = landing_of(axis == 2 ? start + j : start, displacement[j], side);
    batch->offset[axis][j] = landing.offset;
    EACH_STEP(step) {
      batch->cell[axis][step][j] = neighbour_of(landing.cell, step - 1, side);
      if (axis < 2) {
        batch->weight[axis][step][j] = cloud_weight(landing.offset, step - 1);
      }
    }
  }
}

/* From `column` on, in one row of the slab. */
static void fill_batch(const struct cloud_pass *pass, int64_t row, int64_t column,
                       struct batch *batch) {
  const int64_t *n = pass->n;
  batch->first = row * n[2] + column;
  batch->count = (int)least(BATCH, n[2] - column);
  land(pass, 0, (int32_t)(pass->first_plane + row / n[1]), batch);
  if (n[1] > 1) {
    land(pass, 1, (int32_t)(row % n[1]), batch);
  }
  land(pass, 2, (int32_t)column, batch);
}

/* A cloud, as its rows see it. In a map it has one row in each plane. */
struct cloud {
  real *rows[3][3];
  int32_t columns[3];
  bool is_in_one_piece;
  quad weights, slopes; /* along the row */
};

INLINE void find_cloud(const struct batch *batch, int j, const struct window *window,
                       int64_t length, int rows, struct cloud *cloud) {
  EACH_STEP(a) {
    real *plane = plane_at(window, batch->cell[0][a][j]);
    EACH_STEP(b) { cloud->rows[a][b] = rows > 1 ? plane + batch->cell[1][b][j] * length : plane; }
    cloud->columns[a] = batch->cell[2][a][j];
  }
  cloud->is_in_one_piece = cloud->columns[0] + 4 <= length;
  /* cloud_weight and cloud_slope, as polynomials */
  const real offset = batch->offset[2][j];
  const quad linear = {-0.5F, 0, 0.5F, 0};
  const quad quadratic = {0.5F, -1, 0.5F, 0};
  cloud->weights = (quad){0.125F, 0.75F, 0.125F, 0} + offset * (linear + offset * quadratic);
  cloud->slopes = linear + offset * (2 * quadratic);
}

INLINE bool misses(const struct batch *batch, int j, const struct window *window) {
  return !is_inside(window, batch->cell[0][1][j]) && !is_inside(window, batch->cell[0][0][j]) &&
         !is_inside(window, batch->cell[0][2][j]);
}

INLINE real weight_of(const struct batch *batch, int j, int axis, int step, int rows) {
  return axis == 1 && rows == 1 ? 1 : batch->weight[axis][step][j];
}

INLINE real slope_of(const struct batch *batch, int j, int axis, int step, int rows) {
  return axis == 1 && rows == 1 ? 0 : cloud_slope(batch->offset[axis][j], step - 1);
}

/* ---- Depositing ---- */

/* Row (a, b) gains across[a] weight_1[b] + along[a] slope_1[b], or without `is_change` the first
 * term alone. */
INLINE void add_rows(const struct cloud *cloud, const struct batch *batch, int j, int rows,
                     bool is_change, const quad *across, const quad *along, bool is_in_one_piece) {
  EACH_STEP(a) {
    EACH_STEP(b) {
      if (b < rows) {
        real *row = cloud->rows[a][b];
        quad gain = across[a] * weight_of(batch, j, 1, b, rows);
        if (is_change) {
          gain += along[a] * slope_of(batch, j, 1, b, rows);
        }
        if (is_in_one_piece) {
          *(loose_quad *)(row + cloud->columns[0]) += gain;
        } else {
          EACH_STEP(c) { row[cloud->columns[c]] += gain[c]; }
        }
      }
    }
  }
}

INLINE void add_cloud(const struct cloud_pass *pass, const struct batch *batch, int j,
                      const struct window *window, int rows, bool is_change) {
  struct cloud cloud;
  find_cloud(batch, j, window, pass->n[2], rows, &cloud);
  real change[3];
  EACH_STEP(axis) {
    const bool moves = is_change && (axis != 1 || rows > 1);
    change[axis] = moves ? ((const real *)pass->change[axis])[batch->first + j] : 0;
  }
  const quad weights = (real)pass->mass * cloud.weights;
  const quad slopes = (real)pass->mass * change[2] * cloud.slopes;
  quad across[3];
  quad along[3];
  EACH_STEP(a) {
    const real weight = weight_of(batch, j, 0, a, rows);
    across[a] = is_change ? weight * slopes + change[0] * slope_of(batch, j, 0, a, rows) * weights
                          : weight * weights;
    along[a] = change[1] * weight * weights;
  }
  if (cloud.is_in_one_piece) {
    add_rows(&cloud, batch, j, rows, is_change, across, along, true);
  } else {
    add_rows(&cloud, batch, j, rows, is_change, across, along, false);
  }
}

INLINE void add_batch(const struct cloud_pass *shared, const struct batch *batch,
                      struct window window, int rows, bool is_change) {
  const struct cloud_pass pass = *shared;
  const int count = batch->count;
  for (int first = 0; first < INTERLEAVING; first++) {
    for (int j = first; j < count; j += INTERLEAVING) {
      if (!misses(batch, j, &window)) {
        add_cloud(&pass, batch, j, &window, rows, is_change);
      }
    }
  }
}

static void deposit_row(const struct cloud_pass *pass, int64_t row, const struct window *window) {
  for (int64_t column = 0; column < pass->n[2]; column += BATCH) {
    struct batch batch;
    fill_batch(pass, row, column, &batch);
    if (pass->n[1] > 1) {
      pass->change[0] ? add_batch(pass, &batch, *window, 3, true)
                      : add_batch(pass, &batch, *window, 3, false);
    } else {
      pass->change[0] ? add_batch(pass, &batch, *window, 1, true)
                      : add_batch(pass, &batch, *window, 1, false);
    }
  }
}

static struct window window_of(const struct cloud_job *job, char *scratch, int64_t first,
                               int64_t end) {
  const struct cloud_pass *pass = &job->pass;
  const int64_t plane_cells = pass->n[1] * pass->n[2];
  return (struct window){pass->window_first + first, end - first, plane_cells,
                         (real *)pass->cells + first * plane_cells,
                         memset(scratch + job->spare_plane, 0, sizeof(real) * (size_t)plane_cells)};
}

static bool reaches(const struct cloud_job *job, int64_t plane, const struct window *window) {
  const int64_t start = job->pass.first_plane + plane;
  return planes_meet(start + job->reach[plane].lowest, start + job->reach[plane].highest,
                     window->first, window->planes, job->pass.n[0]);
}

static void deposit(const void *context, char *scratch, int64_t first, int64_t end,
                    MAYBE_UNUSED double *sums) {
  const struct cloud_job *job = context;
  const struct cloud_pass *pass = &job->pass;
  const struct window window = window_of(job, scratch, first, end);
  const real background = (real)pass->background;
  for (int64_t i = 0; i < window.planes * window.plane_cells; i++) {
    window.cells[i] = background;
  }
  for (int64_t plane = 0; plane < pass->planes; plane++) {
    const int64_t rows = reaches(job, plane, &window) ? pass->n[1] : 0;
    for (int64_t row = 0; row < rows; row++) {
      deposit_row(pass, plane * pass->n[1] + row, &window);
    }
  }
}

/* ---- Gathering ---- */

/* For each particle: the value, and its slopes along the first two axes, before they are summed
 * along the row. */
enum { VALUE = 2 };
struct gathered {
  quad of[3][BATCH];
};

INLINE void sum_rows(const struct cloud *cloud, const struct batch *batch, int j, int rows,
                     bool is_in_one_piece, struct gathered *out) {
  quad sums[3] = {{0}};
  EACH_STEP(a) {
    quad value = {0};
    quad slope = {0};
    EACH_STEP(b) {
      if (b < rows) {
        const real *row = cloud->rows[a][b];
        const int32_t *at = cloud->columns;
        const quad cells = is_in_one_piece ? (quad) * (const loose_quad *)(row + at[0])
                                           : (quad){row[at[0]], row[at[1]], row[at[2]], 0};
        value += weight_of(batch, j, 1, b, rows) * cells;
        slope += slope_of(batch, j, 1, b, rows) * cells;
      }
    }
    sums[0] += slope_of(batch, j, 0, a, rows) * value;
    sums[1] += weight_of(batch, j, 0, a, rows) * slope;
    sums[VALUE] += weight_of(batch, j, 0, a, rows) * value;
  }
  EACH_STEP(which) { out->of[which][j] = sums[which]; }
}

INLINE void gather_batch(const struct batch *batch, struct window window, int64_t length, int rows,
                         struct gathered *out) {
  const int count = batch->count;
  for (int j = 0; j < count; j++) {
    struct cloud cloud;
    find_cloud(batch, j, &window, length, rows, &cloud);
    if (cloud.is_in_one_piece) {
      sum_rows(&cloud, batch, j, rows, true, out);
    } else {
      sum_rows(&cloud, batch, j, rows, false, out);
    }
  }
}

INLINE void sum_along_row(const struct cloud_pass *pass, const struct batch *batch,
                          const quad *quads, bool by_slopes, void *vector) {
  const real *cells = (const real *)quads;
  real *out = (real *)vector + batch->first;
  const real mass = (real)pass->mass;
  const int count = batch->count;
  if (!pass->adds) {
    memset(out, 0, sizeof(real) * (size_t)count);
  }
#pragma omp simd
  for (int64_t j = 0; j < count; j++) {
    const real offset = batch->offset[2][j];
    real sum = 0;
    EACH_STEP(c) {
      sum +=
          (by_slopes ? cloud_slope(offset, c - 1) : cloud_weight(offset, c - 1)) * cells[4 * j + c];
    }
    out[j] += mass * sum;
  }
}

static void gather_row(const struct cloud_pass *pass, int64_t row, const struct window *window) {
  for (int64_t column = 0; column < pass->n[2]; column += BATCH) {
    struct batch batch;
    struct gathered gathered;
    fill_batch(pass, row, column, &batch);
    if (pass->n[1] > 1) {
      gather_batch(&batch, *window, pass->n[2], 3, &gathered);
    } else {
      gather_batch(&batch, *window, pass->n[2], 1, &gathered);
    }
    EACH_STEP(axis) {
      if (pass->slope[axis]) {
        sum_along_row(pass, &batch, gathered.of[axis], axis == 2, pass->slope[axis]);
      }
    }
  }
}

static void gather(const void *context, char *scratch, int64_t first, int64_t end,
                   MAYBE_UNUSED double *sums) {
  const struct cloud_job *job = context;
  const struct cloud_pass *pass = &job->pass;
  const struct window window = window_of(job, scratch, 0, pass->window_planes);
  for (int64_t plane = first; plane < end; plane++) {
    const int64_t rows = !pass->adds || reaches(job, plane, &window) ? pass->n[1] : 0;
    for (int64_t row = 0; row < rows; row++) {
      gather_row(pass, plane * pass->n[1] + row, &window);
    }
  }
}

/* ---- Where the particles are ---- */

static void find_reach(const void *context, MAYBE_UNUSED char *scratch, int64_t first, int64_t end,
                       MAYBE_UNUSED double *sums) {
  const struct cloud_job *job = context;
  const int64_t plane_cells = job->pass.n[1] * job->pass.n[2];
  for (int64_t plane = first; plane < end; plane++) {
    const real *displacement = (const real *)job->pass.displacement[0] + plane * plane_cells;
    int32_t lowest = INT32_MAX;
    int32_t highest = INT32_MIN;
    for (int64_t i = 0; i < plane_cells; i++) {
      const int32_t steps = (int32_t)nearest_whole(bounded(displacement[i]));
      lowest = steps < lowest ? steps : lowest;
      highest = steps > highest ? steps : highest;
    }
    job->reach[plane] = (struct reach){lowest - 1, highest + 1};
  }
}

static void locate(const void *context, MAYBE_UNUSED char *scratch, int64_t first, int64_t end,
                   MAYBE_UNUSED double *sums) {
  const struct location_pass pass = *(const struct location_pass *)context;
  const int64_t *n = pass.n;
  for (int64_t row = first * n[1]; row < end * n[1]; row++) {
    const int64_t of_row = pass.axis == 0 ? pass.first_plane + row / n[1] : row % n[1];
    const real *displacement = (const real *)pass.displacement + row * n[2];
    real *position = (real *)pass.position + row * n[2];
    for (int64_t j = 0; j < n[2]; j++) {
      position[j] = location_of(&pass, pass.axis == 2 ? j : of_row, displacement[j]);
    }
  }
}

const struct cloud_loops THIS_VARIANT(cloud_loops) = {find_reach, deposit, gather, locate};
