/* Device memory: the plan, and the test double's high-water mark. */
#include "base/text.h"
#include "selftest/mock.h"
#include "tests/with_double.h"

enum { MEBIBYTE = 1 << 20 };

TEST(the_high_water_mark_is_the_plan_at_every_budget) {
  struct mock mock = {0};
  assert_ok(mock_create(&mock, 3, (int64_t[]){40, 9, 14}, NULL));
  for (int i = 0; i < 4; i++) {
    const char *const *options = OPTIONS("method", i % 2 ? "lbfgs" : "cg", "max-iterations", "7");
    assert_ok(mock_set_reference(&mock, options));
    card->work_factor = i / 2 ? 8 : 0;
    double streamed = -1;
    for (int budget = 0; budget < BUDGET_COUNT; budget++) {
      struct mock_result result;
      card->high_water = 0;
      assert_ok(mock_solve_on_gpu(&mock, options, budget, &result));
      assert_int_equal(card->high_water, result.device_bytes);
      assert_below(result.error, 1e-11);
      assert_true(budget == BUDGET_RESIDENT ? result.streamed_bytes == 0
                                            : result.streamed_bytes >= streamed);
      streamed = result.streamed_bytes;
    }
    assert_true(streamed > 0);
  }
  mock_free(&mock);
}

TEST(the_high_water_mark_is_the_plan_for_several_fields) {
  struct mock mock = {0};
  const char *const *model = OPTIONS("response", "shear", "fields", "2");
  assert_ok(mock_create(&mock, 2, (int64_t[]){20, 14}, model));
  for (int budget = 0; budget < BUDGET_COUNT; budget++) {
    struct mock_result result;
    card->high_water = 0;
    assert_ok(mock_solve_on_gpu(&mock, NULL, budget, &result));
    assert_int_equal(card->high_water, result.device_bytes);
  }
  mock_free(&mock);
}

TEST(a_plan_needs_no_gpu) {
  static const char *const methods[] = {"cg", "lbfgs"};
  for (int i = 0; i < COUNT_OF(methods); i++) {
    char words[256] = "";
    append(words, sizeof words,
           "plan --shape 256x256x256 --backend cuda --max-device-memory 400M --json --method %s",
           methods[i]);
    const struct run run =
        finish_program(start_program("export RECONSTRUCT_CUDA_MODULE=absent", words));
    assert_int_equal(run.status, 0);
    assert_holds(run.out, "\"work_area_is_estimate\": true");
    assert_holds(run.out, "\"cuFFT work area\"");
    assert_below(json_number(run.out, "device_bytes"), 400 * MEBIBYTE);
    assert_below(json_number(run.out, "least_device_bytes"), 191 * MEBIBYTE);
    assert_below(256 * MEBIBYTE, json_number(run.out, "streamed_bytes"));
  }
}

TEST(a_cube_of_256_stays_under_400m_even_with_a_vast_work_area) {
#ifdef __SANITIZE_ADDRESS__
  skip(); /* it takes minutes, and smaller grids take the same paths */
#endif
  struct mock mock = {0};
  assert_ok(mock_create(&mock, 3, (int64_t[]){256, 256, 256}, NULL));
  const char *const *options = OPTIONS("method", "lbfgs", "history", "1", "max-iterations", "1",
                                       "max-device-memory", "400M", "backend", "cuda");
  assert_ok(mock_set_reference(&mock, options));
  card->work_factor = 8;
  rec_solver *solver = NULL;
  assert_ok(mock_solver(&mock, options, &solver));
  assert_refused(rec_solve(solver), REC_STOPPED_EARLY, "--max-iterations");
  assert_int_equal(card->high_water, rec_report(solver, "device_bytes"));
  assert_below((double)card->high_water, 400 * MEBIBYTE);
  assert_below(rec_report(solver, "truth_error"), 1e-9);
  rec_destroy(solver);
  mock_free(&mock);
}

TEST(a_budget_below_the_minimum_names_the_minimum) {
  struct sample sample = sample_create((struct shape){3, {20, 9, 12}});
  rec_solver *solver = sample_solver(&sample, OPTIONS("backend", "cuda", "tolerance", "0.1"));
  int64_t bytes = 0;
  assert_ok(rec_plan(solver, &bytes));
  const double least = (double)rec_plan_device(solver)->least_bytes;
  assert_ok(rec_set_number(solver, "max-device-memory", least - 1));
  assert_refused(rec_solve(solver), REC_NO_MEMORY, number_text(least).text);
  assert_int_equal(card->high_water, 0);
  assert_ok(rec_set_number(solver, "max-device-memory", least));
  assert_ok(rec_solve(solver));

  card->capacity = card->device_bytes;
  assert_ok(rec_set(solver, "max-device-memory", "auto"));
  assert_refused(rec_solve(solver), REC_NO_MEMORY, "too big for this card");
  rec_destroy(solver);
  sample_free(&sample);

  const struct run run =
      run_program("plan --shape 256x256x256 --backend cuda --max-device-memory 100M");
  assert_int_equal(run.status, 4);
  assert_holds(run.err, "needs a minimum of");
  assert_holds(run.out, "On the GPU");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      DOUBLE_TEST(the_high_water_mark_is_the_plan_at_every_budget),
      DOUBLE_TEST(the_high_water_mark_is_the_plan_for_several_fields),
      DOUBLE_TEST(a_plan_needs_no_gpu),
      DOUBLE_TEST(a_cube_of_256_stays_under_400m_even_with_a_vast_work_area),
      DOUBLE_TEST(a_budget_below_the_minimum_names_the_minimum),
  };
  return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
