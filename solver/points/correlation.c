#include "solver/points/correlation.h"

#include "engine/basic_kernels.h"
#include "engine/vector_algebra.h"

#include <stdlib.h>

static int components_seen(const struct data_set *set) {
  return set->at_points->sight == SIGHT_PLAIN ? 1 : set->layout.components;
}

static int64_t lags_of_pair(const struct correlation *correlation, const struct grid *grid) {
  return correlation->planes * grid->n[1] * grid->n[2];
}

void correlation_plan(struct correlation *correlation, const struct joint *joint) {
  struct workspace *workspace = joint->workspace;
  const struct communicator *communicator = workspace->engine.settings.communicator;
  const int64_t n = workspace->grid.n[0];
  int pairs = 1;
  for (int i = 0; i < joint->set_count; i++) {
    pairs = (int)greatest(pairs, triangle_size(components_seen(&joint->sets[i])));
  }
  correlation->planes = 3 + least(n / 2, divide_up(n, communicator ? communicator->ranks : 1) - 1);
  arena_request(&workspace->arena, "preconditioner",
                pairs * lags_of_pair(correlation, &workspace->grid) * (int64_t)sizeof(double),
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
  const int seen = components_seen(set);
  const int first = seen > 1 ? 0 : channel;
  double *lags = correlation->lags;
  correlation->set = set;
  correlation->channel = channel;
  for (int a = 0; a < seen; a++) {
    vector_set_first_cell(engine, cells);
    vector_zero(engine, joint->modes[0]);
    engine_load(engine, CALL(copy_in, NULL, cells));
    mode_matrix_analyse(&set->response, first + a, joint->modes[0]);
    for (int b = 0; b <= a; b++, lags += lags_of_pair(correlation, engine->grid)) {
      mode_matrix_synthesise(&set->response, first + b, joint->modes[0]);
      engine_store(engine, CALL(copy_out, NULL, cells));
      gather_lags(correlation, engine, cells, lags);
    }
  }
}

struct site site_of(const struct correlation *correlation, int64_t point) {
  const struct interpolation *at_points = correlation->set->at_points;
  const struct point_places *places = &at_points->points.places;
  struct site site = {0};
  for (int axis = 0; axis < 3; axis++) {
    if (places->along[axis]) {
      site.along[axis] = span_of(((const double *)on_host(places->along[axis]))[point], 0);
    }
  }
  if (at_points->sight != SIGHT_PLAIN) {
    sights_at(at_points, point, site.sights);
  }
  return site;
}

/* Along one axis, the cells of two points lie three distances apart. */
struct overlap {
  int64_t lag[3];
  double weight[3];
};

static inline struct overlap overlap_of(struct span a, struct span b) {
  const int64_t lag = a.below - b.below;
  const double nearer = (1 - a.share) * b.share;
  const double further = a.share * (1 - b.share);
  return (struct overlap){{lag - 1, lag, lag + 1}, {nearer, 1 - nearer - further, further}};
}

static inline struct overlap overlap_round(struct span a, struct span b, int64_t side) {
  struct overlap overlap = overlap_of(a, b);
  for (int i = 0; i < 3; i++) {
    const int64_t lag = overlap.lag[i];
    overlap.lag[i] = lag < 0 ? lag + side : lag == side ? 0 : lag;
  }
  return overlap;
}

static inline double along_row(const double *row, const struct overlap *columns) {
  return columns->weight[0] * row[columns->lag[0]] + columns->weight[1] * row[columns->lag[1]] +
         columns->weight[2] * row[columns->lag[2]];
}

static inline double over_lags(const double *lags, const struct overlap *overlaps,
                               const int64_t *n) {
  double sum = 0;
  for (int i = 0; i < 3; i++) {
    const double *plane = lags + (overlaps[0].lag[i] + 1) * n[1] * n[2];
    double of_plane = n[1] == 1 ? along_row(plane, &overlaps[2]) : 0;
    for (int j = 0; j < 3 && n[1] > 1; j++) {
      of_plane +=
          overlaps[1].weight[j] * along_row(plane + overlaps[1].lag[j] * n[2], &overlaps[2]);
    }
    sum += overlaps[0].weight[i] * of_plane;
  }
  return sum;
}

/* The points are taken in the order that makes the shorter lag between their planes positive. */
double covariance_between(const struct correlation *correlation, const struct site *a,
                          const struct site *b) {
  const struct grid *grid = &correlation->set->joint->workspace->grid;
  const int64_t *n = grid->n;
  const int64_t apart = a->along[0].below - b->along[0].below;
  const bool wraps = 2 * llabs(apart) > n[0];
  const struct site *later = (apart >= 0) != wraps ? a : b;
  const struct site *earlier = later == a ? b : a;
  struct span plane = later->along[0];
  plane.below += wraps ? n[0] : 0;
  const struct overlap overlaps[] = {overlap_of(plane, earlier->along[0]),
                                     overlap_round(later->along[1], earlier->along[1], n[1]),
                                     overlap_round(later->along[2], earlier->along[2], n[2])};
  const int seen = components_seen(correlation->set);
  const double *lags = correlation->lags;
  if (seen == 1) {
    return over_lags(lags, overlaps, n);
  }
  const double *u = a->sights + (ptrdiff_t)correlation->channel * seen;
  const double *v = b->sights + (ptrdiff_t)correlation->channel * seen;
  double sum = 0;
  for (int i = 0; i < seen; i++) {
    for (int j = 0; j <= i; j++, lags += lags_of_pair(correlation, grid)) {
      sum += (u[i] * v[j] + (i == j ? 0 : u[j] * v[i])) * over_lags(lags, overlaps, n);
    }
  }
  return sum;
}
