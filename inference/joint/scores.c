#include "inference/joint/scores.h"

#include "engine/vector_algebra.h"
#include "inference/joint/derivatives.h"
#include "inference/joint/shared_means.h"
#include "model/simulate.h"

struct joint_solution solve_as_for_data(struct joint_fit *fit) {
  inner_solve(&fit->solver, false, (struct inner_goal){0, 0, fit->data_steps});
  return last_solution(fit);
}

static void keep_solution(struct joint_fit *fit) {
  find_shared_means(fit);
  const struct joint_solution solution = last_solution(fit);
  vector_copy(engine_of_joint(fit->joint), solution.x, fit->of_data.x);
  vector_copy(engine_of_joint(fit->joint), solution.y, fit->of_data.y);
}

bool measure_scores(struct joint_fit *fit, uint64_t seed) {
  struct inner_solver *solver = &fit->solver;
  double *scores = array_of(fit, SCORES);
  double *traces = array_of(fit, MOCK_TRACES);
  memset(scores, 0, sizeof(double) * (size_t)fit->count);
  memset(traces, 0, sizeof(double) * (size_t)fit->count);
  const bool is_solved =
      inner_solve(solver, false, (struct inner_goal){fit->accuracy, 0, MOST_INNER_STEPS});
  fit->data_steps = greatest(solver->steps - 1, 1);
  keep_solution(fit);
  add_products(fit, fit->of_data, fit->of_data, 1, scores);
  add_products_of_means(fit, fit->of_data.y, 2, scores);
  for (int mock = 1; mock <= fit->mocks && !solver->is_cancelled; mock++) {
    const struct draw draw = {seed, DRAW_PROBE, mock};
    (void)draw_prediction(solver->posterior, draw, NULL, NULL);
    add_noise_to_draw(solver->posterior, draw);
    const struct joint_solution solution = solve_as_for_data(fit);
    add_products(fit, solution, solution, 1.0 / fit->mocks, traces);
  }
  for (int i = 0; i < fit->count; i++) {
    scores[i] = (scores[i] - traces[i]) / 2;
  }
  return is_solved;
}
