#include "solver/points/correlation.h"

#include "engine/basic_kernels.h"
#include "engine/vector_algebra.h"

#include <stdlib.h>

static int components_seen(const struct data_set *set) {
  return set->at_points->sight == SIGHT_PLAIN ? 1 : set->layout.components;
}

static int64_t lags_of_pair(const struct correlation *correlation) {
  return correlation->planes * correlation->n[1] * correlation->n[2];
}

void correlation_plan(struct correlation *correlation, const struct joint *joint) {
  struct workspace *workspace = joint->workspace;
  const struct communicator *communicator = workspace->engine.settings.communicator;
  const int64_t n = workspace->grid.n[0];
  int pairs = 1;
  for (int i = 0; i < joint->set_count; i++) {
    pairs = (int)greatest(pairs, triangle_size(components_seen(&joint->sets[i])));
  }
  memcpy(correlation->n, workspace->grid.n, sizeof correlation->n);
  correlation->planes = 3 + least(n / 2, divide_up(n, communicator ? communicator->ranks : 1) - 1);
  arena_request(&workspace->arena, "preconditioner",
                pairs * lags_of_pair(correlation) * (int64_t)sizeof(double),
                (void **)&correlation->lags);
}

static void gather_lags(const struct correlation *correlation, struct engine *engine,
                        const struct vector *cells, double *lags) {
  const struct grid *grid = engine->grid;
  const int64_t size = grid->n[1] * grid->n[2];
  for (int64_t lag = -1; lag < correlation->planes - 1; lag++, lags += size) {
    const int64_t plane = (lag + grid->n[0]) % grid->n[0] - grid->first_plane;
    if (plane >= 0 && plane < grid->planes) {
      (void)engine_read(engine, cells, plane * size, size, lags);
    } else {
      memset(lags, 0, sizeof *lags * (size_t)size);
    }
    engine_reduce(engine, lags, (int)size, (int)size);
  }
}

/* That of components a and b is R_a R_b' applied to a single cell. */
void correlation_build(struct correlation *correlation, const struct data_set *set, int channel) {
  const struct joint *joint = set->joint;
  struct engine *engine = engine_of_joint(joint);
  struct vector *cells = part_of(joint->cells, 0);
  const int64_t *n = correlation->n;
  const int seen = correlation->seen = components_seen(set);
  const int first = seen > 1 ? 0 : channel;
  double *lags = correlation->lags;
  correlation->set = set;
  correlation->channel = channel;
  for (int a = 0; a < seen; a++) {
    vector_set_one_cell(engine, cells, n[1] / 2 * n[2] + n[2] / 2);
    vector_zero(engine, joint->modes[0]);
    engine_load(engine, CALL(copy_in, NULL, cells));
    mode_matrix_analyse(&set->response, first + a, joint->modes[0]);
    for (int b = 0; b <= a; b++, lags += lags_of_pair(correlation)) {
      mode_matrix_synthesise(&set->response, first + b, joint->modes[0]);
      engine_store(engine, CALL(copy_out, NULL, cells));
      gather_lags(correlation, engine, cells, lags);
    }
  }
}

struct site {
  struct span along[3];
  double sights[MOST_SIGHTS];
};

static void find_site(const struct correlation *correlation, int64_t point, struct site *site) {
  const struct interpolation *at_points = correlation->set->at_points;
  for (int axis = 0; axis < 3; axis++) {
    const struct vector *along = at_points->points.places.along[axis];
    site->along[axis] = span_of(along ? ((const double *)on_host(along))[point] : 0, 0);
  }
  if (correlation->seen > 1) {
    sights_at(at_points, point, site->sights);
  }
}

/* Along each axis, the cells of two points lie three distances apart. */
struct overlap {
  int64_t first[3]; /* the least of those, as a place in the table; it may lie off its ends */
  double weights[3][3];
};

INLINE void set_overlap(struct overlap *overlap, int axis, struct span a, struct span b,
                        int64_t middle) {
  const double nearer = (1 - a.share) * b.share;
  const double further = a.share * (1 - b.share);
  overlap->first[axis] = middle + a.below - b.below - 1;
  overlap->weights[axis][0] = nearer;
  overlap->weights[axis][1] = 1 - nearer - further;
  overlap->weights[axis][2] = further;
}

INLINE int64_t wrapped(int64_t place, int64_t side, bool may_wrap) {
  return may_wrap ? (place + 2 * side) % side : place;
}

INLINE double sum_over_lags(const double *lags, const struct overlap *overlap, const int64_t *n,
                            int rows, bool may_wrap) {
  double of_column[3] = {0};
  for (int plane = 0; plane < 3; plane++) {
    for (int row = 0; row < rows; row++) {
      const int64_t own_row = rows > 1 ? wrapped(overlap->first[1] + row, n[1], may_wrap) : 0;
      const double *values = lags + ((overlap->first[0] + plane) * n[1] + own_row) * n[2];
      const double weight = overlap->weights[0][plane] * (rows > 1 ? overlap->weights[1][row] : 1);
      for (int column = 0; column < 3; column++) {
        of_column[column] += weight * values[wrapped(overlap->first[2] + column, n[2], may_wrap)];
      }
    }
  }
  const double *weights = overlap->weights[2];
  return weights[0] * of_column[0] + weights[1] * of_column[1] + weights[2] * of_column[2];
}

/* Constant arguments give the common cases their own unrolled code. */
INLINE double over_lags(const double *lags, const struct overlap *overlap, const int64_t *n) {
  const int64_t *first = overlap->first;
  if (first[2] < 0 || first[2] + 3 > n[2] || (n[1] > 1 && (first[1] < 0 || first[1] + 3 > n[1]))) {
    return sum_over_lags(lags, overlap, n, n[1] > 1 ? 3 : 1, true);
  }
  return n[1] > 1 ? sum_over_lags(lags, overlap, n, 3, false)
                  : sum_over_lags(lags, overlap, n, 1, false);
}

/* The points are taken in the order that makes the shorter lag between their planes positive. */
INLINE double covariance_between(const struct correlation *correlation, const struct site *a,
                                 const struct site *b) {
  const int64_t *n = correlation->n;
  const int64_t apart = a->along[0].below - b->along[0].below;
  const bool wraps = 2 * llabs(apart) > n[0];
  const struct site *const pair[] = {a, b};
  const bool b_is_later = (apart >= 0) == wraps;
  struct overlap overlap;
  for (int axis = 0; axis < 3; axis++) {
    set_overlap(&overlap, axis, pair[b_is_later]->along[axis], pair[!b_is_later]->along[axis],
                axis > 0 ? n[axis] / 2 : 1 + wraps * n[0]);
  }
  const int seen = correlation->seen;
  const double *lags = correlation->lags;
  if (seen == 1) {
    return over_lags(lags, &overlap, n);
  }
  const double *u = a->sights + (ptrdiff_t)correlation->channel * seen;
  const double *v = b->sights + (ptrdiff_t)correlation->channel * seen;
  double sum = 0;
  for (int i = 0; i < seen; i++) {
    for (int j = 0; j <= i; j++, lags += lags_of_pair(correlation)) {
      sum += (u[i] * v[j] + (i == j ? 0 : u[j] * v[i])) * over_lags(lags, &overlap, n);
    }
  }
  return sum;
}

void find_covariances(const struct correlation *correlation, const int32_t *points, int count,
                      double (*covariance)[MOST_SITES]) {
  struct site sites[MOST_SITES];
  for (int i = 0; i < count; i++) {
    find_site(correlation, points[i], &sites[i]);
    for (int j = 0; j <= i; j++) {
      covariance[i][j] = covariance_between(correlation, &sites[i], &sites[j]);
    }
  }
}
