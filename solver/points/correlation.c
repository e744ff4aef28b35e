#include "solver/points/correlation.h"

#include "engine/basic_kernels.h"
#include "engine/vector_algebra.h"

static int components_seen(const struct data_set *set) {
  return set->at_points->sight == SIGHT_PLAIN ? 1 : set->layout.components;
}

void correlation_plan(struct correlation *correlation, const struct joint *joint) {
  struct workspace *workspace = joint->workspace;
  const struct communicator *communicator = workspace->engine.settings.communicator;
  const int64_t n = workspace->grid.n[0];
  int pairs = 1;
  for (int i = 0; i < joint->set_count; i++) {
    pairs = (int)greatest(pairs, triangle_size(components_seen(&joint->sets[i])));
  }
  struct lag_table *table = &correlation->table;
  memcpy(table->n, workspace->grid.n, sizeof table->n);
  correlation->planes = 3 + least(n / 2, divide_up(n, communicator ? communicator->ranks : 1) - 1);
  table->lags_of_pair = correlation->planes * table->n[1] * table->n[2];
  arena_request(&workspace->arena, "preconditioner",
                (pairs * table->lags_of_pair + 1) * (int64_t)sizeof(double), (void **)&table->lags);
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
  const int64_t *n = correlation->table.n;
  const int seen = correlation->table.seen = components_seen(set);
  const int first = seen > 1 ? 0 : channel;
  double *lags = correlation->table.lags;
  correlation->set = set;
  correlation->channel = channel;
  for (int a = 0; a < seen; a++) {
    vector_set_one_cell(engine, cells, n[1] / 2 * n[2] + n[2] / 2);
    vector_zero(engine, joint->modes[0]);
    engine_load(engine, CALL(copy_in, NULL, cells));
    mode_matrix_analyse(&set->response, first + a, joint->modes[0]);
    for (int b = 0; b <= a; b++, lags += correlation->table.lags_of_pair) {
      mode_matrix_synthesise(&set->response, first + b, joint->modes[0]);
      engine_store(engine, CALL(copy_out, NULL, cells));
      gather_lags(correlation, engine, cells, lags);
    }
  }
}

static void find_site(const struct correlation *correlation, int64_t point, struct site *site) {
  const struct interpolation *at_points = correlation->set->at_points;
  const int seen = correlation->table.seen;
  for (int axis = 0; axis < 3; axis++) {
    const struct vector *along = at_points->points.places.along[axis];
    const struct span span = span_of(along ? ((const double *)on_host(along))[point] : 0, 0);
    site->below[axis] = span.below;
    site->share[axis] = span.share;
  }
  if (seen > 1) {
    double sights[MOST_SIGHTS];
    sights_at(at_points, point, sights);
    memcpy(site->sight, sights + (ptrdiff_t)correlation->channel * seen,
           sizeof *sights * (size_t)seen);
  }
}

void find_covariances(const struct correlation *correlation, const int32_t *points, int count,
                      double (*covariance)[MOST_SITES]) {
  const struct engine *engine = engine_of_joint(correlation->set->joint);
  struct site sites[MOST_SITES];
  for (int i = 0; i < count; i++) {
    find_site(correlation, points[i], &sites[i]);
  }
  covariance_loops_for(PRECISION_DOUBLE, engine->settings.instructions)
      ->between_sites(&correlation->table, sites, count, covariance);
}
