#include "solver/points/vecchia.h"

#include "engine/vector_algebra.h"
#include "model/joint/kernels.h"
#include "opt/cholesky.h"
#include "solver/cg/data_space_kernels.h"
#include "solver/points/correlation.h"
#include "solver/points/neighbours.h"

#include <float.h>

static const char name[] = "preconditioner";

/* Points that are far fewer than the cells can afford more neighbours. All are empirical. */
enum { FEW_NEIGHBOURS = 10, MANY_NEIGHBOURS = 20, CELLS_FOR_MANY = 16 };
_Static_assert((int)MANY_NEIGHBOURS <= MOST_NEIGHBOURS && (int)MANY_NEIGHBOURS < MOST_SITES,
               "room");
enum { POINTS_WORTH_A_THREAD = 128 };

/* These shares of the signal's variance join the noise: the first covers the rounding of the
 * correlation function, and the second the least pivot of a Cholesky factor. */
static const double rounding_in_single = 16 * FLT_EPSILON;
static const double rounding_in_double = 2e-10;

struct factor {
  int width;                              /* of a row of G */
  struct sparse_matrix whiten, transpose; /* G and G' */
  struct vector *whitened;
  uint64_t readings, observed_hash; /* of the points that the neighbours are for */
};

struct vecchia {
  struct dual_preconditioner preconditioner;
  const struct joint *joint;
  struct factor *of_channel;
  struct neighbour_search search;
  struct correlation correlation;
};

struct rows_job {
  const struct correlation *correlation;
  const struct factor *factor;
  const double *noise;
  double rounding; /* as a share of the variance */
};

/* With the point last among its neighbours, and K their covariance, the row is K^-1 e over the
 * root of its own last element, for the last unit vector e. */
static void find_row(const struct rows_job *job, const int32_t *list, int size, float *entries) {
  double covariance[MOST_SITES][MOST_SITES];
  double row[MOST_SITES] = {0};
  double variance = 0;
  find_covariances(job->correlation, list, size, covariance);
  for (int i = 0; i < size; i++) {
    variance = covariance[i][i] = covariance[i][i] * (1 + job->rounding) + job->noise[list[i]];
  }
  row[size - 1] = 1;
  if (cholesky_factorise((double *)covariance, size, MOST_SITES, (double *)covariance)) {
    cholesky_solve((double *)covariance, size, MOST_SITES, row);
  } else {
    row[size - 1] = 1 / variance;
  }
  const double scale = 1 / sqrt(row[size - 1]);
  for (int i = 0; i < size; i++) {
    entries[i] = (float)(scale * row[i]);
  }
}

static void rows_task(const void *context, MAYBE_UNUSED char *scratch, int64_t first, int64_t end,
                      MAYBE_UNUSED double *sums) {
  const struct rows_job *job = context;
  const int width = job->factor->width;
  for (int64_t point = first; point < end; point++) {
    const int32_t *list = (int32_t *)on_host(job->factor->whiten.columns) + point * width;
    float *entries = (float *)on_host(job->factor->whiten.entries) + point * width;
    memset(entries, 0, sizeof *entries * (size_t)width);
    int size = 1;
    while (list[size - 1] != point) {
      size++;
    }
    if (job->noise[point] > 0) {
      find_row(job, list, size, entries);
    }
  }
}

static void transpose(const struct factor *factor, int64_t rows) {
  const int32_t *columns = on_host(factor->whiten.columns);
  const float *entries = on_host(factor->whiten.entries);
  int64_t *row_start = on_host(factor->whiten.row_start);
  int64_t *start = on_host(factor->transpose.row_start);
  int32_t *new_columns = on_host(factor->transpose.columns);
  float *new_entries = on_host(factor->transpose.entries);
  for (int64_t row = 0; row <= rows; row++) {
    row_start[row] = row * factor->width;
    start[row] = 0;
  }
  for (int64_t i = 0; i < row_start[rows]; i++) {
    start[columns[i]]++;
  }
  for (int64_t row = 0; row < rows; row++) {
    start[row + 1] += start[row];
  }
  for (int64_t row = rows - 1; row >= 0; row--) {
    for (int64_t i = row_start[row]; i < row_start[row + 1]; i++) {
      const int64_t at = --start[columns[i]];
      new_columns[at] = (int32_t)row;
      new_entries[at] = entries[i];
    }
  }
}

static void ready_neighbours(const struct vecchia *own, const struct point_set *points,
                             const double *noise, struct factor *factor) {
  uint64_t hash = 0;
  for (int64_t i = 0; i < points->places.extent.count; i++) {
    hash += noise[i] > 0 ? hash_of_noise(i, 1) : 0;
  }
  if (factor->readings != points->readings || factor->observed_hash != hash) {
    find_neighbours(&own->search, points, noise, factor->width, on_host(factor->whiten.columns));
  }
  factor->readings = points->readings;
  factor->observed_hash = hash;
}

static void build(struct dual_preconditioner *preconditioner) {
  struct vecchia *own = (struct vecchia *)preconditioner;
  const struct joint *joint = own->joint;
  struct engine *engine = engine_of_joint(joint);
  const double rounding =
      is_single_precision(joint->workspace) ? rounding_in_single : rounding_in_double;
  for (int i = 0; i < joint->channel_count; i++) {
    const struct data_set *set = joint->channels[i].set;
    const struct point_set *points = &set->at_points->points;
    const int64_t count = points->places.extent.count;
    struct factor *factor = &own->of_channel[i];
    (void)engine_read(engine, part_of(joint->noise, i), 0, count, points->spare);
    ready_neighbours(own, points, points->spare, factor);
    correlation_build(&own->correlation, set, component_of_channel(joint, i));
    const struct rows_job job = {&own->correlation, factor, points->spare, rounding};
    team_run(&engine->team, rows_task, &job, count, POINTS_WORTH_A_THREAD, NULL, 0);
    transpose(factor, count);
    sparse_matrix_publish(engine, &factor->whiten);
    sparse_matrix_publish(engine, &factor->transpose);
  }
}

static struct vector *room_of(const struct joint *joint, int channel) {
  return room_for_channel(joint->channels[channel].set, component_of_channel(joint, channel));
}

static double begin(const struct dual_preconditioner *preconditioner, const struct vector *residual,
                    const double *shifts) {
  const struct vecchia *own = (const struct vecchia *)preconditioner;
  struct engine *engine = engine_of_joint(own->joint);
  double r_z = 0;
  for (int i = 0; i < own->joint->channel_count; i++) {
    const struct factor *factor = &own->of_channel[i];
    struct vector *shifted = room_of(own->joint, i);
    vector_copy(engine, part_of(residual, i), shifted);
    engine_sweep(engine, CALL(add_constant, NULL, shifted, -shifts[i]));
    sparse_matrix_apply(engine, &factor->whiten, shifted, factor->whitened);
    r_z += vector_dot(engine, factor->whitened, factor->whitened);
  }
  return r_z;
}

static void finish(const struct dual_preconditioner *preconditioner,
                   MAYBE_UNUSED const struct vector *residual, MAYBE_UNUSED const double *shifts,
                   double keep, const struct vector *direction, double *sums) {
  const struct vecchia *own = (const struct vecchia *)preconditioner;
  struct engine *engine = engine_of_joint(own->joint);
  for (int i = 0; i < own->joint->channel_count; i++) {
    const struct factor *factor = &own->of_channel[i];
    struct vector *z = room_of(own->joint, i);
    struct keep_observed_sums kept;
    sparse_matrix_apply(engine, &factor->transpose, factor->whitened, z);
    vector_add(engine, z, keep, part_of(direction, i), z);
    engine_sweep(engine, CALL(keep_observed, &kept, z, part_of(own->joint->noise, i),
                              part_of(direction, i)));
    sums[i] = kept.p;
  }
}

struct dual_preconditioner *vecchia_plan(const struct joint *joint) {
  struct workspace *workspace = joint->workspace;
  struct vecchia *own = workspace_state(workspace, sizeof *own);
  own->preconditioner = (struct dual_preconditioner){build, begin, finish};
  own->joint = joint;
  own->of_channel =
      workspace_state(workspace, sizeof *own->of_channel * (size_t)joint->channel_count);
  int64_t most_room = 0;
  for (int i = 0; i < joint->channel_count; i++) {
    const int64_t room = joint->channels[i].set->layout.points.room;
    struct factor *factor = &own->of_channel[i];
    factor->width =
        1 + (room * CELLS_FOR_MANY <= workspace->grid.own_cells ? MANY_NEIGHBOURS : FEW_NEIGHBOURS);
    factor->whiten = sparse_matrix_plan(workspace, name, room, room * factor->width);
    factor->transpose = sparse_matrix_plan(workspace, name, room, room * factor->width);
    factor->whitened = workspace_vector_like(workspace, name, part_of(joint->data, i));
    most_room = greatest(most_room, room);
  }
  neighbour_search_plan(&own->search, workspace, most_room);
  correlation_plan(&own->correlation, joint);
  return &own->preconditioner;
}
