#include "solver/gravity/smoothing.h"

#include "engine/tables.h"
#include "model/amplitudes.h"
#include "model/gravity/gravity.h"

#include <float.h>

enum { OF_FIRST, OF_CROSS, OF_SECOND, SUM_COUNT };

struct job {
  const struct posterior *posterior;
  struct smoothing smoothing;
};

/* The table's own block lies in the workspace's last. About an observer, mu^2 takes its mean. */
static void smooth_strip(const void *context, const struct strip *strip, double *const *values,
                         double *sums) {
  const struct job *job = context;
  const struct workspace *workspace = job->posterior->workspace;
  const struct grid *grid = &workspace->grid;
  const struct gravity_settings *gravity = &job->posterior->problem->model.gravity;
  const double *given =
      (const double *)workspace->blocks[MOST_TABLES] + strip->first % REC_BLOCK_CELLS;
  const double rate = job->smoothing.has_redshifts ? gravity->growth_rate : 0;
  struct strip_waves waves;
  describe_waves(&workspace->engine, strip, &waves);
  for (int64_t j = 0; j < strip->count; j++) {
    double exponent = 0;
    for (int axis = 0; axis < grid->ndim; axis++) {
      const double phase =
          waves.k[axis][j] * job->smoothing.width * grid->box[axis] / (double)grid->shape[axis];
      exponent += phase * phase / 2;
    }
    const double along = waves.k[grid->ndim - 1][j];
    const double mu_squared = gravity->layout.is_radial || along == 0
                                  ? gravity->layout.is_radial / (double)grid->ndim
                                  : along * along / strip->k_squared[j];
    const double amplitude = values[0][j] =
        unless_negligible(given[j] * exp(-exponent) * (1 + rate * mu_squared));
    const double power = strip->copies[j] * amplitude * amplitude;
    const double filter = gravity_filter(job->posterior->term.chain.gravity, strip->k_squared[j]);
    sums[OF_FIRST] += power;
    sums[OF_CROSS] += power * filter;
    sums[OF_SECOND] += power * filter * filter;
  }
}

struct symmetric tabulate_smoothed(const struct posterior *posterior, const struct vector *table,
                                   struct smoothing smoothing, const struct vector *product) {
  struct workspace *workspace = posterior->workspace;
  const struct job job = {posterior, smoothing};
  double sums[SUM_COUNT] = {0};
  for (int64_t first = 0; first < table->length; first += REC_BLOCK_CELLS) {
    const int64_t count = least(REC_BLOCK_CELLS, table->length - first);
    (void)engine_read(&workspace->engine, table, first, count, workspace->blocks[MOST_TABLES]);
    tabulate_block(workspace, smooth_strip, &job, first, count, sums, SUM_COUNT);
    store_block(workspace, (const struct vector *[MOST_TABLES]){product}, first, count);
  }
  engine_reduce(&workspace->engine, sums, SUM_COUNT, SUM_COUNT);
  const double cells = cells_of(posterior);
  return (struct symmetric){fmax(sums[OF_FIRST] / cells, FLT_MIN), sums[OF_CROSS] / cells,
                            sums[OF_SECOND] / cells};
}
