/* The curvature that a fit takes from its probes, against the closed form without a mask. */
#include "api/handle.h"
#include "tests/support.h"

/* F_ij = sum over modes of g_i g_j / 2, with g_i the share of a mode's variance that unknown i
 * scales. The last unknown is the noise. */
static struct matrix fisher_without_mask(const struct sample *sample, const rec_solver *solver) {
  int64_t nodes = 0;
  const double *k = rec_column(solver, "power_k", &nodes);
  const double *power = rec_column(solver, "power", &nodes);
  const double noise = cell_volume(sample); /* the power of a sigma of 1 */
  struct matrix fisher = {0};
  for (int64_t mode = 1; mode < sample->cells; mode++) {
    const double here = wave_vector_of(sample, mode, (double[3]){0});
    int node = 0;
    while (node + 2 < nodes && here > k[node + 1]) {
      node++;
    }
    const double share = log(here / k[node]) / log(k[node + 1] / k[node]);
    const double signal = pow(power[node], 1 - share) * pow(power[node + 1], share) *
                          pow(sample->bias * beam_response(sample, mode), 2);
    double g[MOST_ROWS] = {0};
    g[node] = (1 - share) * signal / (signal + noise);
    g[node + 1] = share * signal / (signal + noise);
    g[nodes] = noise / (signal + noise);
    for (int i = 0; i < MOST_ROWS * MOST_ROWS; i++) {
      fisher.at[i / MOST_ROWS][i % MOST_ROWS] += g[i / MOST_ROWS] * g[i % MOST_ROWS] / 2;
    }
  }
  return fisher;
}

/* It steers the first rounds, and weighs the prior on the spectrum's shape. */
TEST(the_probes_give_fishers_matrix_and_mocks_the_traces) {
  struct sample sample = sample_create((struct shape){2, {40, 30}});
  sample.beam[0] = sample.beam[1] = 2;
  rec_solver *solver = sample_solver(&sample, NULL);
  assert_ok(rec_set_grid(solver, "mask", NULL, 0, NULL) || rec_set_uniform(solver, "sigma", 1) ||
            rec_simulate(solver) || rec_get_grid(solver, "data", sample.data, REC_FLOAT64, NULL) ||
            rec_set_power_auto(solver) || rec_solve(solver));
  const struct matrix exact = fisher_without_mask(&sample, solver);

  struct marginal marginal = solver->assembly.fit.marginal;
  marginal.solver.controls = &(struct controls){.max_iterations = 100};
  marginal.solved_before = 0;
  marginal.unknown_of_noise = marginal.unknowns++;
  struct slopes slopes;
  assert_ok(posterior_read(&solver->assembly.posterior));
  marginal_slopes(&marginal, 400, 1e-3, &slopes);
  marginal_noise_slope(&marginal, 400, 1e-3, &slopes);
  for (int i = 0; i < marginal.unknowns; i++) {
    for (int j = 0; j < marginal.unknowns; j++) {
      assert_below(fabs(slopes.fisher.at[i][j] - exact.at[i][j]), 0.1 * exact.at[i][j]);
    }
  }

  /* The g of a mode add up to 1, so a row of F adds up to half the trace. */
  marginal.round = (struct round){0};
  marginal.uses_mocks = true;
  assert_ok(posterior_read(&solver->assembly.posterior));
  marginal_slopes(&marginal, 400, 1e-3, &slopes);
  for (int i = 0; i < marginal.unknowns; i++) {
    double half_trace = 0;
    for (int j = 0; j < marginal.unknowns; j++) {
      half_trace += exact.at[i][j];
    }
    assert_below(fabs(slopes.half_trace[i] - half_trace), 4 * sqrt(exact.at[i][i] / 400));
  }
  rec_destroy(solver);
  sample_free(&sample);
}

/* The reference takes a solve for each node, as the fits of test_fits.c do. */
TEST(nodes_that_share_solves_keep_their_errors) {
  struct sample sample = sample_create((struct shape){2, {200, 300}});
  rec_solver *solver = sample_solver(&sample, NULL);
  assert_ok(rec_simulate(solver) || rec_get_grid(solver, "data", sample.data, REC_FLOAT64, NULL) ||
            rec_set_power_auto(solver) || rec_solve(solver));
  struct marginal marginal = solver->assembly.fit.marginal;
  marginal.solver.controls = &(struct controls){.max_iterations = 100};
  assert_true(marginal.unknowns >= 12 && !marginal.uses_mocks);
  struct slopes slopes;
  assert_ok(posterior_read(&solver->assembly.posterior));
  marginal_slopes(&marginal, 3, 0.03, &slopes);
  struct matrix covariance[2];
  int64_t iterations[2];
  for (int shares = 0; shares < 2; shares++) {
    struct matrix information;
    marginal.shares_solves = shares;
    marginal.round.informed = 0;
    marginal.solver.progress.iteration = 0;
    marginal_information(&marginal, &slopes, &information);
    assert_true(matrix_invert(&information, marginal.unknowns, &covariance[shares]));
    iterations[shares] = marginal.solver.progress.iteration;
  }
  for (int i = 0; i < marginal.unknowns; i++) {
    assert_near(sqrt(covariance[1].at[i][i]), sqrt(covariance[0].at[i][i]), 0.07);
  }
  assert_below((double)iterations[1], 0.6 * (double)iterations[0]);
  rec_destroy(solver);
  sample_free(&sample);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_probes_give_fishers_matrix_and_mocks_the_traces),
      cmocka_unit_test(nodes_that_share_solves_keep_their_errors)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
