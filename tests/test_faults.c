/* Every allocation and every write fails in turn, in the library and in the program. */
#include "tests/faults.h"
#include "tests/sandbox.h"

#include "base/text.h"

static rec_status whole_life(const struct sample *sample, rec_solver **solver, double *std) {
  static const double k[] = {0.01, 100};
  static const double values[] = {1, 0.5};
  static const char *const options[][2] = {{"checkpoint", "state"},  {"checkpoint-every", "8"},
                                           {"resume", "true"},       {"samples", "2"},
                                           {"keep-samples", "true"}, {"tolerance", "0.01"}};
  TRY(rec_create(solver, 2, sample->shape.n, sample->box));
  for (int i = 0; i < COUNT_OF(options); i++) {
    TRY(rec_set(*solver, options[i][0], options[i][1]));
  }
  TRY(rec_set_label(*solver, "data", "a label"));
  TRY(rec_set_power_table(*solver, 2, k, values));
  TRY(rec_set_noise_power_table(*solver, 2, k, values));
  TRY(rec_set_transfer_table(*solver, 2, k, values));
  TRY(rec_set_grid(*solver, "data", sample->data, REC_FLOAT64, NULL));
  TRY(rec_set_grid(*solver, "sigma", sample->sigma, REC_FLOAT64, NULL));
  TRY(rec_set_grid(*solver, "mask", sample->mask, REC_FLOAT64, NULL));
  TRY(rec_solve(*solver));
  while (!(rec_report(*solver, "samples") == 2)) {
    TRY(rec_sample(*solver));
  }
  return rec_get_grid(*solver, "std", std, REC_FLOAT64, NULL);
}

TEST(the_library_fails_cleanly_and_its_checkpoint_resumes) {
  struct sample sample = sample_create((struct shape){2, {6, 7}});
  double exact[42];
  double std[42];
  rec_solver *solver = NULL;
  assert_ok(whole_life(&sample, &solver, exact));
  rec_destroy(solver);
  const size_t open_files = count_files("/proc/self/fd/*");
  int injected = 0;
  for (bool fired = true; fired; injected += fired) {
    remove("state");
    faults = (struct faults){.failing_call = 1 + injected / 2, .keeps_failing = injected % 2};
    const rec_status status = whole_life(&sample, &solver, std);
    rec_destroy(solver);
    fired = faults.calls >= faults.failing_call;
    faults.failing_call = 0;
    if (status != REC_OK) {
      assert_holds(rec_error(),
                   status == REC_SYSTEM_FAILURE ? "cannot write the checkpoint" : "memory");
      assert_true(status == REC_SYSTEM_FAILURE || status == REC_NO_MEMORY);
      assert_ok(whole_life(&sample, &solver, std));
      rec_destroy(solver);
    }
    assert_memory_equal(std, exact, sizeof std);
    assert_int_equal(faults.mapped_bytes, 0);
    assert_int_equal(count_files("/proc/self/fd/*"), open_files);
    assert_int_equal(count_files("*.part*") + count_files("*/*.part*"), 0);
  }
  print_message("%d faults in the library\n", injected);
  assert_below(100, injected);
  sample_free(&sample);
}

static rec_status solve_two_sets(const struct sample *sample, rec_solver **solver, double *field) {
  static const double k[] = {0.01, 100};
  static const double spectra[] = {1, 0.2, 0.5, 0.5, 0.1, 0.2};
  TRY(rec_create(solver, 2, sample->shape.n, sample->box));
  TRY(rec_set(*solver, "fields", "2"));
  TRY(rec_set_cross_power_table(*solver, 2, 2, k, spectra));
  for (int set = 0; set < 2; set++) {
    TRY(rec_select_set(*solver, set));
    TRY(rec_set(*solver, "mix", set ? "0,1" : "1,1"));
    TRY(rec_set_psf(*solver, (const int64_t[]){2, 3}, spectra));
    TRY(rec_set_label(*solver, "data", "a label"));
    TRY(rec_set_grid(*solver, "data", sample->data, REC_FLOAT64, NULL));
    TRY(rec_set_grid(*solver, "sigma", sample->sigma, REC_FLOAT64, NULL));
  }
  TRY(rec_solve(*solver));
  return rec_get_grid(*solver, "field[1]", field, REC_FLOAT64, NULL);
}

TEST(the_library_fails_cleanly_with_several_sets_and_fields) {
  struct sample sample = sample_create((struct shape){2, {6, 7}});
  double field[42];
  int injected = 0;
  for (bool fired = true; fired; injected += fired) {
    rec_solver *solver = NULL;
    faults = (struct faults){.failing_call = 1 + injected};
    const rec_status status = solve_two_sets(&sample, &solver, field);
    rec_destroy(solver);
    fired = faults.calls >= faults.failing_call;
    faults.failing_call = 0;
    assert_int_equal(status, fired ? REC_NO_MEMORY : REC_OK);
    assert_int_equal(faults.mapped_bytes, 0);
  }
  assert_below(8, injected);
  sample_free(&sample);
}

TEST(the_program_fails_cleanly_and_spares_the_earlier_output) {
  write_text("power.txt", "0.01 1\n100 0.5\n");
  run_ok("simulate --shape 6x7 --box 7 --power power.txt --sigma 1 --holes 0.2 --output a.h5");
  const char *words = "--input a.h5 --transfer power.txt --samples 1 --keep-samples";
  run_ok(words);
  double *exact = get_dataset("a.rec.h5", "std", 42);
  int injected = 0;
  for (bool fired = true; fired; injected += fired) {
    char before[256] = "RECONSTRUCT=$BUILD_FOLDER/tests/faulty_program\n";
    append(before, sizeof before, "export FAILING_CALL=%d %s", 1 + injected / 2,
           injected % 2 ? "KEEPS_FAILING=1" : "");
    const struct run run = finish_program(start_program(before, words));
    fired = remove("fired") == 0;
    if (fired ? run.status != 1 && run.status != 4 : run.status != 0) {
      fail_msg("with %s it exits %d: %s", before, run.status, run.err);
    }
    assert_holds(run.err, run.status == 0   ? "wrote"
                          : run.status == 1 ? "cannot write a.rec.h5"
                                            : "memory");
    assert_null(strstr(run.err, "Sanitizer"));
    assert_int_equal(count_files("*.part*"), 0);
    double *std = get_dataset("a.rec.h5", "std", 42);
    assert_memory_equal(std, exact, 42 * sizeof *std);
    free(std);
  }
  print_message("%d faults in the program\n", injected);
  assert_below(30, injected);
  free(exact);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_library_fails_cleanly_and_its_checkpoint_resumes),
      cmocka_unit_test(the_library_fails_cleanly_with_several_sets_and_fields),
      cmocka_unit_test(the_program_fails_cleanly_and_spares_the_earlier_output),
  };
  return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
