#include "solver/cg/grading.h"

#include "solver/cg/grading_kernels.h"

/* These are empirical, and in octaves of the variance. Zones repay their transforms once the local
 * mean of the noise scatters by the first; they then lie at most the second apart. */
static const double least_scatter = 4;
static const double widest_spacing = 6.6;

/* They span this many times that scatter, on each side. D does the rest. */
static const double span_in_scatters = 2;

/* Noise that deviates from its local mean by less than the first needs no D. Where it does by more
 * than the second share of that scatter, the windows would cut it to pieces. */
static const double smooth_deviation = 0.5;
static const double roughest_share = 0.5;

/* Noise below the harmonic mean of C + n matters little, however much it varies. */
static double least_eigenvalue(const struct zones *zones, double least_noise) {
  struct sum_precision_sums sums;
  engine_modes(&zones->workspace->engine, SYNTHESISE,
               CALL(sum_precision, &sums, .response = zones->response, .noise = least_noise));
  return fmax(sums.modes / sums.precision - least_noise, 0);
}

/* Leaves the local mean of the octaves, about the mean of them all, in the fills. */
static struct store_local_octaves_sums smooth_octaves(const struct zones *zones,
                                                      struct noise_levels levels) {
  struct engine *engine = &zones->workspace->engine;
  const struct call *blur = CALL(blur_widely, NULL, .blur = zones->blur, .peak = zones->blur_peak);
  struct store_local_octaves_sums sums;
  engine_load(engine, CALL(load_informative, NULL, .noise = zones->noise, .levels = levels));
  engine_modes(engine, FILTER, blur);
  engine_relay(engine, CALL(load_octaves, NULL, .noise = zones->noise, .weights = zones->fills,
                            .levels = levels, .fading = zones->fading));
  engine_modes(engine, FILTER, blur);
  engine_store(engine, CALL(store_local_octaves, &sums, .noise = zones->noise,
                            .local = zones->fills, .levels = levels));
  return sums;
}

static void build_fills(const struct zones *zones, struct noise_levels levels, double first,
                        int last) {
  struct engine *engine = &zones->workspace->engine;
  engine_load(engine, CALL(load_grades, NULL, .noise = zones->noise, .fills = zones->fills,
                           .levels = levels, .first = first, .last = last));
  filter_by_blur(zones);
  engine_store(engine, CALL(store_graded_fills, NULL, .noise = zones->noise, .fills = zones->fills,
                            .levels = levels, .fading = zones->fading));
}

/* A zone with nothing to fill takes a third of the transforms. */
static struct zone zone_at(const struct zones *zones, struct noise_levels levels, int grade,
                           double least_noise) {
  struct measure_window_sums window;
  levels.zone = grade;
  levels.typical = fmax(exp2(levels.lowest + levels.spacing * grade) - levels.pivot, least_noise);
  engine_sweep(&zones->workspace->engine, CALL(measure_window, &window, .noise = zones->noise,
                                               .fills = zones->fills, .levels = levels));
  return (struct zone){levels, .fills_holes = levels.corrects > 0 || window.holes > 0};
}

bool grade_noise(struct zones *zones, const struct noise_range *range, double faint,
                 struct octaves raw) {
  if (!(raw.scatter > least_scatter)) {
    return false;
  }
  const double least_noise =
      fmin(1 / range->largest_weight, exp2(raw.mean - span_in_scatters * raw.scatter));
  struct noise_levels levels = {.pivot = least_eigenvalue(zones, least_noise), .faint = faint};
  const struct octaves all = measure_octaves(zones, levels);
  if (!(all.scatter > least_scatter)) {
    return false;
  }
  levels.lowest = all.mean;
  const struct store_local_octaves_sums local = smooth_octaves(zones, levels);
  const double scatter = sqrt(local.squares / all.cells);
  const double deviation = sqrt(local.squared_deviations / all.cells);
  if (!(scatter > least_scatter && deviation < roughest_share * scatter)) {
    return false;
  }

  const double first =
      fmax(log2(levels.pivot + least_noise) - all.mean, -span_in_scatters * scatter);
  const double last = fmin(log2(levels.pivot + fmin(range->largest_variance, faint)) - all.mean,
                           span_in_scatters * scatter);
  const int count = (int)fmin(fmax(ceil((last - first) / widest_spacing), 1) + 1, MOST_ZONES);
  levels.corrects = deviation > smooth_deviation;
  levels.lowest = all.mean + first - levels.corrects * deviation;
  levels.spacing = fmax(last - first, 1) / (count - 1);
  build_fills(zones, levels, first, count - 1);
  zones->count = count;
  for (int i = 0; i < count; i++) {
    zones->zone[i] = zone_at(zones, levels, i, least_noise);
  }
  return true;
}
