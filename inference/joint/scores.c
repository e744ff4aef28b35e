#include "inference/joint/scores.h"

#include "engine/vector_algebra.h"
#include "inference/inference_kernels.h"
#include "model/joint/evaluation.h"
#include "model/simulate.h"

/* For the spectra, y' K_i y is a sum over the modes of x' E x, since x = R' y. */
static void add_spectra(const struct joint_fit *fit, double of_scores, double of_traces) {
  const struct joint *joint = fit->joint;
  for (int i = 0; i < joint->fields; i++) {
    for (int j = 0; j <= i; j++) {
      struct band_sums sums = {0};
      bands_add(&(struct mode_pair){joint->workspace, part_of(joint->x, i), part_of(joint->x, j)},
                &fit->nodes, &sums);
      for (int node = 0; node < fit->nodes.count; node++) {
        const double product = sums.node[node].ab;
        array_of(fit, SCORES)[unknown_at(fit, node, j, i)] +=
            of_scores * (i == j ? 1 : 2) * product;
        array_of(fit, MOCK_TRACES)[unknown_at(fit, node, 0, 0)] += i == j ? of_traces * product : 0;
      }
    }
  }
}

/* For a set's noise it is y' N y, and for its bias 2 y' R x. A method in data space has y itself,
 * which is nearer the answer than N^-1 (d - R x) is. */
static void add_factors(const struct joint_fit *fit, int index, double of_scores,
                        double of_traces) {
  const struct joint *joint = fit->joint;
  const struct data_set *set = &joint->sets[index];
  const struct vector *unknowns = fit->solver.minimiser->unknowns;
  const bool has_dual = unknowns->kind == VECTOR_CELLS;
  const int channels = set->layout.channels;
  const struct vector data = stack_of(joint->data->parts + set->first_channel, channels);
  const struct vector noise = stack_of(joint->noise->parts + set->first_channel, channels);
  const struct vector predicted = stack_of(joint->cells->parts, channels);
  const struct vector dual =
      has_dual ? stack_of(unknowns->parts + set->first_channel, channels) : data;
  struct weigh_dual_sums sums;
  set_predict(set, false, joint->x, predicted.parts);
  engine_sweep(engine_of_joint(joint),
               CALL(weigh_dual, &sums, &data, &noise, &predicted, &dual, has_dual));
  const int places[] = {fit->of_set[index].bias, fit->of_set[index].noise};
  const double values[] = {2 * sums.y_predicted, sums.y_noise_y};
  for (int i = 0; i < COUNT_OF(places); i++) {
    if (places[i] >= 0) {
      array_of(fit, SCORES)[places[i]] += of_scores * values[i];
      array_of(fit, MOCK_TRACES)[places[i]] += of_traces * values[i];
    }
  }
}

static void add_solution(const struct joint_fit *fit, double of_scores, double of_traces) {
  if (fit->nodes.count > 0) {
    add_spectra(fit, of_scores, of_traces);
  }
  for (int i = 0; i < fit->joint->set_count; i++) {
    if (fit->of_set[i].bias >= 0 || fit->of_set[i].noise >= 0) {
      add_factors(fit, i, of_scores, of_traces);
    }
  }
}

/* Mocks take as many steps as the data did, so that what they lack cancels. */
bool measure_scores(struct joint_fit *fit, uint64_t seed) {
  struct inner_solver *solver = &fit->solver;
  memset(array_of(fit, SCORES), 0, sizeof(double) * (size_t)fit->count);
  memset(array_of(fit, MOCK_TRACES), 0, sizeof(double) * (size_t)fit->count);
  const bool is_solved =
      inner_solve(solver, false, (struct inner_goal){fit->accuracy, 0, MOST_INNER_STEPS});
  const int64_t steps = greatest(solver->steps - 1, 1);
  add_solution(fit, 0.5, 0);
  for (int mock = 1; mock <= fit->mocks && !solver->is_cancelled; mock++) {
    const struct draw draw = {seed, DRAW_PROBE, mock};
    (void)draw_prediction(solver->posterior, draw, NULL, NULL);
    add_noise_to_draw(solver->posterior, draw);
    inner_solve(solver, false, (struct inner_goal){0, 0, steps});
    add_solution(fit, -0.5 / fit->mocks, 1.0 / fit->mocks);
  }
  return is_solved;
}
