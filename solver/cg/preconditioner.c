#include "solver/cg/preconditioner.h"

#include "engine/basic_kernels.h"
#include "engine/tables.h"

/* The spread t of G, which is empirical. Holes alone want
 * a narrow mean. Noisy cells want a wide one, which halves with each unit of the spectrum's slope.
 */
static const double spread_for_holes = 0.08;
static const double spread_at_slope_2 = 0.7;
static const double narrowest_spread = 0.15;
static const double widest_spread = 0.8;

/* C is 0 at k = 0, but holes can take up a constant, so the observed cells do not see it so. This
 * is what they see, over the data's variance and the hidden share of the grid, and is empirical
 * too. */
static const double lift_by_holes = 20;

/* Far from any datum the fill fades, before rounding can swamp it: at about the root of epsilon. */
static const double fading_in_double = 1e-7;
static const double fading_in_single = 3e-4;

void preconditioner_plan(struct preconditioner *preconditioner, struct workspace *workspace) {
  *preconditioner = (struct preconditioner){.workspace = workspace};
  preconditioner->fills = workspace_vector(workspace, "preconditioner", VECTOR_FLOAT_CELLS);
  preconditioner->blur = workspace_vector(workspace, "preconditioner", VECTOR_TABLE);
}

struct blur {
  const struct grid *grid;
  double spread;
};

/* G = sum over l of 4^-l / (1 + 4^l t L)^2, where L is the lattice Laplacian. Each term is positive
 * in every cell and reaches 2^l of them, so G falls as r^-(ndim + 2). */
static void blur_entry(const void *context, const struct table_entry *entry, double *values,
                       __attribute__((unused)) double *sums) {
  const struct blur *blur = context;
  const int64_t *n = blur->grid->n;
  double laplacian = 0;
  for (int axis = 0; axis < 3; axis++) {
    laplacian += 1 - cos(2 * M_PI * (double)entry->mode[axis] / (double)n[axis]);
  }
  for (int64_t reach = 1; reach < greatest(greatest(n[0], n[1]), n[2]); reach *= 2) {
    const double area = (double)(reach * reach);
    const double damping = 1 + blur->spread * area * laplacian;
    values[0] += 1 / (area * damping * damping);
  }
}

static double choose_spread(const struct prior *prior, const struct grid *grid, bool noise_varies) {
  const double slope = log(prior->largest_signal / prior->median_signal) /
                       log(fmax(grid->k_max / grid->k_min / 2, 2));
  const double wide = spread_at_slope_2 * exp2(2 - slope);
  return noise_varies ? fmin(fmax(wide, narrowest_spread), widest_spread) : spread_for_holes;
}

static void filter_by_blur(const struct preconditioner *own) {
  engine_modes(&own->workspace->engine, FILTER, CALL(multiply, NULL, .factor = own->blur));
}

/* n lies one standard deviation below the mean of log N, since E mends noisy cells better than
 * quiet ones. */
static void measure_noise(struct preconditioner *own, const struct noise_range *range) {
  struct noise_moments_sums sums;
  engine_sweep(&own->workspace->engine,
               CALL(noise_moments, &sums, .noise = own->noise, .levels = own->levels));
  const double mean = sums.logs / sums.cells;
  const double scatter = sqrt(fmax(sums.squared_logs / sums.cells - mean * mean, 0));
  own->levels.typical = fmax(exp2(mean - scatter), 1 / range->largest_weight);
  own->has_faint_cells = sums.cells < range->observed_cells;
}

static void build_fills(struct preconditioner *own, double spread) {
  struct workspace *workspace = own->workspace;
  if (own->blur_spread != spread) {
    const struct blur blur = {&workspace->grid, spread};
    tabulate(workspace, &(struct tabulation){blur_entry, &blur, {own->blur}}, NULL, 0);
    own->blur_spread = spread;
  }
  engine_load(&workspace->engine,
              CALL(load_scales, NULL, .noise = own->noise, .levels = own->levels));
  filter_by_blur(own);
  engine_store(
      &workspace->engine,
      CALL(store_fills, NULL, .noise = own->noise, .fills = own->fills, .levels = own->levels,
           .fading = is_single_precision(workspace) ? fading_in_single : fading_in_double));
}

void preconditioner_build(struct preconditioner *preconditioner, const struct prior *prior,
                          const struct vector *noise, const struct noise_range *range) {
  const struct grid *grid = &preconditioner->workspace->grid;
  const bool noise_varies = range->largest_weight > 1 / range->largest_variance;
  const double hidden = 1 - range->observed_cells / (double)grid->cells;
  struct noise_levels *levels = &preconditioner->levels;
  preconditioner->noise = noise;
  preconditioner->response = prior->tables.response;
  preconditioner->lift = lift_by_holes * hidden * prior->data_variance;
  preconditioner->fills_holes = noise_varies || hidden > 0;
  preconditioner->has_faint_cells = false;
  *levels = (struct noise_levels){.typical = range->largest_variance,
                                  .faint = fmax(prior->largest_signal, 2 / range->largest_weight)};
  if (noise_varies) {
    measure_noise(preconditioner, range);
  }
  levels->pivot = fmax(prior->median_signal, levels->typical);
  if (preconditioner->fills_holes) {
    build_fills(preconditioner, choose_spread(prior, grid, noise_varies));
  }
}

double preconditioner_begin(const struct preconditioner *preconditioner,
                            const struct vector *source, double shift) {
  struct engine *engine = &preconditioner->workspace->engine;
  const struct vector *noise = preconditioner->noise;
  const struct noise_levels levels = preconditioner->levels;
  engine_load(engine, CALL(scale_residual, NULL, .source = source, .noise = noise, .levels = levels,
                           .shift = shift));
  if (preconditioner->fills_holes) {
    filter_by_blur(preconditioner);
    engine_relay(engine, CALL(fill_holes, NULL, .source = source, .noise = noise,
                              .fills = preconditioner->fills, .levels = levels, .shift = shift));
  }
  struct invert_covariance_sums modes;
  engine_modes(engine, FILTER,
               CALL(invert_covariance, &modes, .response = preconditioner->response,
                    .typical_noise = levels.typical, .lift = preconditioner->lift));
  struct weigh_faint_cells_sums faint = {0};
  if (preconditioner->has_faint_cells) {
    engine_sweep(engine, CALL(weigh_faint_cells, &faint, .source = source, .noise = noise,
                              .levels = levels, .shift = shift));
  }
  return modes.r_z + faint.r_z;
}

struct complete_direction preconditioner_finish(const struct preconditioner *preconditioner,
                                                const struct vector *source, double shift,
                                                double keep, struct vector *direction) {
  struct engine *engine = &preconditioner->workspace->engine;
  const struct vector *noise = preconditioner->noise;
  const struct noise_levels levels = preconditioner->levels;
  if (preconditioner->fills_holes) {
    engine_relay(engine,
                 CALL(fill_holes_adjoint, NULL, .noise = noise, .fills = preconditioner->fills,
                      .direction = direction, .levels = levels, .keep = keep));
    filter_by_blur(preconditioner);
    keep = 1;
  }
  if (preconditioner->has_faint_cells) {
    engine_sweep(engine, CALL(add_faint_cells, NULL, .source = source, .noise = noise,
                              .direction = direction, .levels = levels, .shift = shift));
  }
  return (struct complete_direction){source, noise, direction, levels, shift, keep};
}
