/* Memory must not grow with iterations, solvers or rounds. */
#include "tests/faults.h"
#include "tests/sandbox.h"

#include <malloc.h>

/* The whole process's heap, FFTW's and OpenMP's included, and our mappings. */
static double bytes_held(void) {
#ifdef __SANITIZE_ADDRESS__
  skip(); /* the sanitizer has a heap of its own */
#endif
  const struct mallinfo2 heap = mallinfo2();
  return (double)(heap.uordblks + heap.hblkhd) + (double)faults.mapped_bytes;
}

/* Less than a byte for each iteration, and far less than any allocation for each solver. */
static const double slack = 4096;

struct gauge {
  double bytes;
  int64_t allocations;
};

static int read_gauge(void *context, const rec_progress *progress) {
  struct gauge *gauge = context;
  if (progress->iteration == 1) {
    *gauge = (struct gauge){bytes_held(), faults.allocations};
  }
  assert_below(bytes_held(), gauge->bytes + slack);
  assert_int_equal(faults.allocations, gauge->allocations);
  return 0;
}

TEST(ten_thousand_iterations_allocate_nothing) {
  bytes_held();
  struct sample sample = sample_create((struct shape){2, {48, 50}});
  for (int64_t i = 0; i < sample.cells; i++) { /* too hard to converge */
    sample.sigma[i] *= 1e-5 * pow(30, next_random());
  }
  for (int i = 0; i < 2; i++) {
    /* Each iteration of L-BFGS holds a hundred of conjugate gradients. */
    rec_solver *solver =
        sample_solver(&sample, OPTIONS("method", i ? "lbfgs" : "cg", "beam", "9", "tolerance",
                                       "1e-12", "checkpoint", "state", "max-iterations",
                                       i ? "100" : "10000", "checkpoint-every", i ? "10" : "auto"));
    struct gauge gauge = {0};
    assert_ok(rec_set_progress(solver, read_gauge, &gauge));
    assert_refused(rec_solve(solver), REC_STOPPED_EARLY,
                   i ? "after 100 iterations" : "after 10000 iterations");
    assert_below(9, rec_report(solver, "checkpoints"));
    rec_destroy(solver);
  }
  sample_free(&sample);
}

TEST(a_thousand_solvers_leave_nothing) {
  double early = bytes_held();
  struct sample sample = sample_create((struct shape){3, {5, 6, 7}});
  for (int i = 0; i < 1000; i++) {
    free(solve_sample(&sample,
                      OPTIONS("tolerance", "0.1", "precision", i % 2 ? "single" : "double")));
    early = i < 20 ? bytes_held() : early;
  }
  assert_below(bytes_held(), early + slack);
  assert_int_equal(faults.mapped_bytes, 0);
  sample_free(&sample);
}

TEST(a_hundred_warm_rounds_hold_what_one_does) {
  double first = bytes_held();
  struct sample sample = sample_create((struct shape){3, {12, 10, 14}});
  rec_solver *solver = sample_solver(&sample, OPTIONS("warm-start", "true", "samples", "1"));
  int64_t allocations = 0;
  for (int round = 0; round < 100; round++) {
    sample.data[round] += 1;
    sample.sigma[round] *= 2;
    assert_ok(rec_solve(solver) || (round % 10 ? REC_OK : rec_sample(solver)));
    first = round == 0 ? bytes_held() : first;
    allocations = round == 0 ? faults.allocations : allocations;
  }
  assert_below(bytes_held(), first + slack);
  assert_int_equal(faults.allocations, allocations);
  rec_destroy(solver);
  sample_free(&sample);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(ten_thousand_iterations_allocate_nothing),
      cmocka_unit_test(a_thousand_solvers_leave_nothing),
      cmocka_unit_test(a_hundred_warm_rounds_hold_what_one_does),
  };
  return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
