/* The time of one gradient under 2LPT in redshift space, beside its transforms and its deposits
 * alone.
 *
 *   gradient SIDE [OPTION VALUE]...        such as: gradient 256 precision single
 */
#include "api/handle.h"
#include "engine/basic_kernels.h"
#include "engine/vector_algebra.h"
#include "model/gravity/gravity.h"
#include "solver/descent.h"

#include <omp.h>
#include <stdlib.h>

enum { ROUNDS = 5, WARMING_ITERATIONS = 20 };

static void check(rec_status status) {
  if (status != REC_OK && status != REC_STOPPED_EARLY) {
    fprintf(stderr, "gradient: %s\n", rec_error());
    exit(status);
  }
}

/* Leaves it part of the way to a mock's maximum, where particles have moved as they do in a solve.
 */
static rec_solver *begin_solve(int64_t side, char *const *options, float *data) {
  const double length = 8 * (double)side;
  rec_solver *solver = NULL;
  check(rec_create(&solver, 3, (const int64_t[]){side, side, side},
                   (const double[]){length, length, length}));
  check(rec_set(solver, "gravity", "2lpt"));
  check(rec_set(solver, "growth-rate", "0.5"));
  check(rec_set_number(solver, "max-iterations", WARMING_ITERATIONS));
  for (; options[0] && options[1]; options += 2) {
    check(rec_set(solver, options[0], options[1]));
  }
  check(rec_set_power_law(solver, 60, -1.5));
  check(rec_set_uniform(solver, "sigma", 0.3));
  check(rec_simulate(solver));
  check(rec_get_grid(solver, "data", data, REC_FLOAT32, NULL));
  check(rec_set_grid(solver, "data", data, REC_FLOAT32, NULL));
  check(rec_solve(solver));
  return solver;
}

static void take_gradient(struct descent *descent) {
  evaluator_set_direction(&descent->evaluator, descent->lbfgs.position, descent->lbfgs.gradient);
  evaluator_try(&descent->evaluator, 0);
  evaluator_step(&descent->evaluator, 0, descent->lbfgs.position, descent->lbfgs.spare);
}

static void transform_both_ways(struct descent *descent) {
  const struct posterior *posterior = descent->minimiser.posterior;
  vector_to_modes(engine_of_posterior(posterior), posterior->field, descent->lbfgs.spare);
  vector_to_cells(engine_of_posterior(posterior), descent->lbfgs.spare, posterior->field);
}

static void deposit(struct descent *descent) {
  const struct posterior *posterior = descent->minimiser.posterior;
  clouds_deposit(gravity_clouds(posterior->term.chain.gravity), 1, posterior->field);
}

static void gather(struct descent *descent) {
  const struct posterior *posterior = descent->minimiser.posterior;
  const struct op *gravity = posterior->term.chain.gravity;
  clouds_gather_slopes(gravity_clouds(gravity), 1, posterior->field, gravity_spare_cells(gravity));
}

/* The best of several. */
static double seconds_for(rec_solver *solver, void (*work)(struct descent *descent)) {
  double best = INFINITY;
  for (int round = 0; round < ROUNDS; round++) {
    const double start = omp_get_wtime();
    enter_engine(solver);
    work((struct descent *)solver->assembly.minimiser);
    check(leave_engine(solver, REC_OK));
    best = fmin(best, omp_get_wtime() - start);
  }
  return best;
}

int main(int count, char **words) {
  const int64_t side = count > 1 ? strtol(words[1], NULL, 10) : 0;
  float *data = side > 1 ? malloc(sizeof(float) * (size_t)(side * side * side)) : NULL;
  if (!data) {
    fputs("usage: gradient SIDE [OPTION VALUE]...\n", stderr);
    return REC_BAD_INPUT;
  }
  rec_solver *solver = begin_solve(side, words + 2, data);
  const int64_t earlier = engine_of(solver)->ffts;
  const double whole = seconds_for(solver, take_gradient);
  const int64_t transforms = (engine_of(solver)->ffts - earlier) / ROUNDS;
  const double of_transforms = (double)transforms / 2 * seconds_for(solver, transform_both_ways);
  const double of_deposit = seconds_for(solver, deposit);
  const double of_gather = seconds_for(solver, gather);
  printf("%s precision; particles have moved %.2f cells\n", rec_report_text(solver, "precision"),
         rec_report(solver, "displacement_rms"));
  printf("a gradient takes %.4f s: %.2f times its %lld transforms (%.4f s), deposit (%.4f s) and "
         "the deposit's adjoint (%.4f s) alone\n",
         whole, whole / (of_transforms + of_deposit + of_gather), (long long)transforms,
         of_transforms, of_deposit, of_gather);
  rec_destroy(solver);
  free(data);
  return 0;
}
