#include "solver/tangent.h"

#include "engine/basic_kernels.h"
#include "engine/vector_algebra.h"
#include "solver/tangent_kernels.h"

/* Of the mean squared gain. An instrument mixes a cell that is far less sensitive than that with
 * those that are not. It is empirical. */
static const double floor_of_mixed_gain = 1e-4;

/* An instrument that passes less of its peak than this at the longest waves is not a blur. */
static const double least_passed_by_blur = 0.5;

static struct engine *engine_of(const struct tangent *tangent) {
  return engine_of_posterior(tangent->evaluator->posterior);
}

struct tangent *tangent_plan(struct evaluator *evaluator) {
  struct posterior *posterior = evaluator->posterior;
  struct workspace *workspace = posterior->workspace;
  struct tangent *tangent = workspace_state(workspace, sizeof *tangent);
  chain_plan_tangent(&posterior->term.chain);
  tangent->evaluator = evaluator;
  tangent->inverse_gain = workspace_vector(workspace, "preconditioner", VECTOR_CELLS);
  tangent->probes = is_pointwise(evaluator) ? NULL : probes_plan(posterior);
  return tangent;
}

bool is_blur(const struct instrument *instrument, const struct grid *grid) {
  bool passes = true;
  for (int axis = 0; axis < grid->ndim; axis++) {
    double k[3] = {0};
    k[axis] = grid->k_min;
    passes &= fabs(instrument_at(instrument, grid, k)) >=
              least_passed_by_blur * instrument_peak(instrument);
  }
  return passes;
}

/* A blur smooths the gain as it does the signal; doing so to its logarithm keeps it positive. Any
 * other instrument needs a uniform gain, or the modes that it passes would leak into the rest. */
static void find_gain(struct tangent *tangent, struct vector *const *slopes) {
  const struct posterior *posterior = tangent->evaluator->posterior;
  const struct prior *prior = posterior->prior;
  const struct likeness *likeness = &tangent->likeness;
  const struct vector *table = likeness->prior->tables.instrument;
  struct engine *engine = engine_of(tangent);
  struct vector *gain = tangent->inverse_gain;
  struct square_gain_sums sums;
  engine_sweep(engine,
               CALL(square_gain, &sums, .first = slopes[0],
                    .second = slopes[chain_components(&tangent->chain) - 1], .squares = gain,
                    .covariance = {1, prior->filtered_covariance / prior->signal_variance,
                                   prior->filtered_variance / prior->signal_variance}));
  const double mean_square = sums.squares / cells_of(posterior);
  if (!is_blur(likeness->instrument, &posterior->workspace->grid)) {
    engine_sweep(engine, CALL(set_constant, NULL, .target = gain, .constant = mean_square));
  }
  engine_sweep(engine, CALL(log_of_gain, NULL, .gain = gain,
                            .floor = table ? floor_of_mixed_gain * mean_square : 0));
  if (table) {
    engine_load(engine, CALL(copy_in, NULL, .source = gain));
    engine_modes(engine, FILTER, CALL(smooth_gain, NULL, .instrument = table));
    engine_store(engine, CALL(copy_out, NULL, .target = gain));
  }
  const double unit = instrument_peak(likeness->instrument) /
                      instrument_peak(&posterior->problem->model.instrument);
  engine_sweep(engine, CALL(invert_gain, NULL, .gain = gain, .unit = unit));
}

/* The slopes are the adjoint of ones. */
void tangent_update(struct tangent *tangent, struct vector *predicted) {
  const struct evaluator *evaluator = tangent->evaluator;
  const struct posterior *posterior = evaluator->posterior;
  struct chain *chain = &tangent->chain;
  struct vector *const *slopes = evaluator->cell_gradient;
  *chain = posterior->term.chain;
  chain_signal(chain, position_at(chain->point), predicted);
  chain_observe(chain, predicted, predicted);
  chain_linearise(chain, chain->point);

  engine_sweep(engine_of(tangent), CALL(set_constant, NULL, .target = slopes[0], .constant = 1));
  chain_signal_adjoint(chain, position_at(chain->point), slopes);
  tangent->likeness =
      tangent->probes ? probes_measure(tangent->probes, posterior->problem, chain, slopes[0],
                                       evaluator->direction[0])
                      : (struct likeness){posterior->prior, &posterior->problem->model.instrument};
  find_gain(tangent, slopes);
}

void tangent_apply(const struct tangent *tangent, struct vector *modes, struct vector *out) {
  const struct chain *chain = &tangent->chain;
  struct vector *const *point = tangent->evaluator->direction;
  struct vector *image = tangent->evaluator->cell_gradient[0];
  chain_colour(chain, modes, point);
  chain_signal(chain, position_at(point), image);
  chain_observe(chain, image, image);
  engine_sweep(engine_of(tangent), CALL(multiply_cells, NULL, .source = image,
                                        .factor = tangent->inverse_gain, .target = out));
}

struct vector *const *tangent_adjoint(const struct tangent *tangent, const struct vector *cells) {
  struct vector *const *parts = tangent->evaluator->cell_gradient;
  engine_sweep(engine_of(tangent), CALL(multiply_cells, NULL, .source = cells,
                                        .factor = tangent->inverse_gain, .target = parts[0]));
  chain_adjoint(&tangent->chain, position_at(tangent->chain.point), parts);
  return parts;
}
