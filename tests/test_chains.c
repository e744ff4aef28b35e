/* Markov chains: their forces and their checkpoints. tests/python judges their samples. */
#include "api/handle.h"
#include "engine/vector_algebra.h"
#include "tests/support.h"

#include <unistd.h>

enum { ROWS = 10, COLUMNS = 9, CELLS = ROWS * COLUMNS, SAMPLES = 12 };

/* A solver of its own simulation, which it reads from `data`. */
static rec_solver *solver_of_mock(const char *const *options, double *data) {
  rec_solver *solver = NULL;
  assert_ok(
      rec_create(&solver, 2, (const int64_t[]){ROWS, COLUMNS}, (const double[]){ROWS, COLUMNS}));
  assert_ok(rec_set_power_law(solver, 0.1, -2));
  assert_ok(rec_set_uniform(solver, options[0], 4));
  for (const char *const *pair = options + 2; *pair; pair += 2) {
    assert_ok(rec_set(solver, pair[0], pair[1]));
  }
  assert_ok(rec_simulate(solver));
  assert_ok(rec_get_grid(solver, "data", data, REC_FLOAT64, NULL));
  assert_ok(rec_set_grid(solver, "data", data, REC_FLOAT64, NULL));
  assert_ok(strcmp(options[1], "auto") == 0 ? rec_set_power_auto(solver) : REC_OK);
  assert_ok(rec_set(solver, "sampler", "mcmc"));
  assert_ok(rec_set_number(solver, "samples", SAMPLES));
  return solver;
}

static double potential_at(struct sampler *sampler, int unknown, double step) {
  coordinates t;
  memcpy(t, sampler->t, sizeof t);
  t[unknown] += step;
  return potential_evaluate(&sampler->potential, sampler->position, t, NULL);
}

/* The noise's name, whether the spectrum is fitted, and then options. */
#define SCENE(...) ((const char *const[]){__VA_ARGS__, NULL})

TEST(the_forces_are_the_slopes_of_the_potential) {
  const char *const *const scenes[] = {
      SCENE("exposure", "auto", "fit", "level", "anisotropy", "1.2,0.1,0.1,0.9"),
      SCENE("exposure", "auto", "fit", "bias", "gravity", "2lpt"),
      SCENE("exposure", "auto", "mix", "1", "mean", "free"),
      SCENE("sigma", "given", "model", "21cm", "param", "z=7", "fit", "zbar,b0,alpha,noise"),
      SCENE("sigma", "given", "model", "21cm-patchy", "param", "z=7", "fit", "b0,k0,noise")};
  for (int scene = 0; scene < COUNT_OF(scenes); scene++) {
    double data[CELLS];
    rec_solver *solver = solver_of_mock(scenes[scene], data);
    assert_ok(rec_set(solver, "chains", "1"));
    assert_ok(rec_solve(solver));
    assert_ok(rec_sample(solver));
    struct sampler *sampler = &solver->assembly.sampler;
    struct potential *potential = &sampler->potential;
    struct engine *engine = engine_of(solver);
    const double step = 1e-6;
    for (int i = 0; i < potential->unknowns.first_node; i++) {
      potential->nudge[i] = 1e-7;
    }
    coordinates forces;
    potential_evaluate(potential, sampler->position, sampler->t, forces);
    const double along = vector_dot(engine, potential->force, sampler->velocity);
    for (int i = 0; i <= potential->unknowns.count; i++) {
      const double slope =
          (potential_at(sampler, i, step) - potential_at(sampler, i, -step)) / (2 * step);
      assert_below(fabs(forces[i] + slope), 2e-2 + 1e-4 * fabs(slope));
    }
    vector_add(engine, sampler->position, step, sampler->velocity, sampler->position);
    const double ahead = potential_at(sampler, 0, 0);
    vector_add(engine, sampler->position, -2 * step, sampler->velocity, sampler->position);
    assert_near((potential_at(sampler, 0, 0) - ahead) / (2 * step), along, 1e-5);
    rec_destroy(solver);
  }
}

/* Cancels every so many calls from the chains. */
static int cancel_now_and_then(void *context, const rec_progress *progress) {
  int *calls = context;
  return progress->gap == INFINITY && progress->phase != REC_PHASE_SOLVE && ++*calls % 17 == 0;
}

static bool runs_to_the_end(rec_solver *solver) {
  rec_status status = rec_solve(solver);
  while (status == REC_OK) {
    status = rec_sample(solver);
  }
  assert_int_equal(status, REC_STOPPED_EARLY);
  return rec_stop_reason(solver) != REC_STOP_CANCELLED;
}

TEST(a_run_that_is_cancelled_again_and_again_has_the_bits_of_a_whole_one) {
  const char *const *const scenes[] = {
      SCENE("exposure", "auto", "fit", "level", "chains", "2"),
      SCENE("exposure", "given", "gravity", "zeldovich", "mix", "1")};
  static const char *const grids[] = {"field", "signal",      "mean",
                                      "std",   "signal_mean", "signal_std"};
  for (int scene = 0; scene < COUNT_OF(scenes); scene++) {
    double data[CELLS];
    rec_solver *whole = solver_of_mock(scenes[scene], data);
    assert_true(runs_to_the_end(whole));
    char state[64];
    snprintf(state, sizeof state, "chains-%d.state", (int)getpid());
    rec_solver *pieced = NULL;
    int calls = 0;
    do {
      rec_destroy(pieced);
      pieced = solver_of_mock(scenes[scene], data);
      assert_ok(rec_set(pieced, "checkpoint", state) || rec_set(pieced, "resume", "true"));
      assert_ok(rec_set_progress(pieced, cancel_now_and_then, &calls));
    } while (!runs_to_the_end(pieced));
    assert_below(4 * 17, calls);
    assert_near(rec_report(pieced, "gradients"), rec_report(whole, "gradients"), 0);
    for (int i = 0; i < COUNT_OF(grids); i++) {
      double values[2][CELLS];
      assert_ok(rec_get_grid(whole, grids[i], values[0], REC_FLOAT64, NULL));
      assert_ok(rec_get_grid(pieced, grids[i], values[1], REC_FLOAT64, NULL));
      assert_memory_equal(values[0], values[1], sizeof values[0]);
    }
    assert_refused(rec_sample(whole), REC_BAD_INPUT, "12 samples that were planned");
    assert_int_equal(remove(state), 0);
    rec_destroy(whole);
    rec_destroy(pieced);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_forces_are_the_slopes_of_the_potential),
      cmocka_unit_test(a_run_that_is_cancelled_again_and_again_has_the_bits_of_a_whole_one),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
