/* Gravity's deposit, on any number of threads and on a GPU. tests/python judges its values, and
 * tests/joint_jobs.h has it solved on every path. */
#include "base/text.h"
#include "tests/joint_jobs.h"
#include "tests/with_double.h"

/* Rows of several batches, axes too short for a cloud, and particles that go round the box. */
static const struct universe {
  const char *flags;
  int64_t cells;
} universes[] = {{"--shape 23x9x70 --power-law 30,-2 --growth-rate 1 --observer 5,5,5", 14490},
                 {"--shape 23x9x70 --power-law 3e4,-2", 14490},
                 {"--shape 150x131 --power-law 0.3,-2 --growth-rate 1", 19650},
                 {"--shape 2x2x3 --power-law 300,-2", 12},
                 {"--shape 1x9 --power-law 30,-2", 9}};

static void simulate(const struct universe *universe, const char *more) {
  struct words words = {"simulate --box 20 --sigma 1 --gravity 2lpt "};
  append(words.text, sizeof words.text, "%s %s", universe->flags, more);
  run_ok(words.text);
}

TEST(the_deposit_keeps_the_mass_and_its_bits_on_any_number_of_threads) {
  for (const struct universe *one = universes; one < universes + COUNT_OF(universes); one++) {
    simulate(one, "--threads 1 --output a.h5");
    simulate(one, "--threads 5 --output b.h5");
    assert_below(difference("density", "a.h5", "b.h5", one->cells), 0);
    double *density = get_dataset("a.h5", "density", one->cells);
    double sum = 0;
    for (int64_t i = 0; i < one->cells; i++) {
      assert_below(-1 - 1e-12, density[i]);
      sum += density[i];
    }
    assert_below(fabs(sum), 1e-9);
    free(density);
  }
}

TEST(a_solve_and_its_samples_have_the_same_bits_on_any_number_of_threads) {
  const struct universe mild = {"--shape 23x9x70 --power-law 1,-2", 14490};
  simulate(&mild, "--output job.h5");
  run_ok("--input job.h5 --gravity 2lpt --tolerance 0.1 --samples 1 --threads 1 --output a.h5");
  run_ok("--input job.h5 --gravity 2lpt --tolerance 0.1 --samples 1 --threads 3 --output b.h5");
  assert_below(difference("field", "a.h5", "b.h5", mild.cells), 0);
  assert_below(difference("std", "a.h5", "b.h5", mild.cells), 0);
}

TEST(a_gpu_deposits_as_the_cpu_does) {
  for (const struct universe *one = universes; one < universes + COUNT_OF(universes); one++) {
    simulate(one, "--output a.h5");
    simulate(one, "--backend cuda --output b.h5");
    assert_below(difference("density", "a.h5", "b.h5", one->cells), 1e-9);
  }
}

/* In single precision it tallies half of the cells at a time. */
TEST(a_gpu_deposits_a_map_and_a_line_in_single_precision) {
  const struct universe *const chosen[] = {&universes[2], &universes[4]};
  for (int i = 0; i < COUNT_OF(chosen); i++) {
    simulate(chosen[i], "--precision single --output a.h5");
    simulate(chosen[i], "--precision single --backend cuda --output b.h5");
    assert_below(difference("density", "a.h5", "b.h5", chosen[i]->cells), 1e-4);
  }
}

/* A spectrum in the wrong units must not send an index out of the grid. */
TEST(absurd_displacements_get_a_warning) {
  const struct run run = run_ok("simulate --shape 6x7x8 --box 20 --sigma 1 --gravity 2lpt "
                                "--power-law 1e30,-2 --precision single --output a.h5");
  assert_holds(run.err, "cells are too small");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_deposit_keeps_the_mass_and_its_bits_on_any_number_of_threads),
      cmocka_unit_test(a_solve_and_its_samples_have_the_same_bits_on_any_number_of_threads),
      DOUBLE_TEST(a_gpu_deposits_as_the_cpu_does),
      DOUBLE_TEST(a_gpu_deposits_a_map_and_a_line_in_single_precision),
      cmocka_unit_test(absurd_displacements_get_a_warning),
  };
  return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
