/* Several components, data sets and fields: the work, the precisions, a GPU and checkpoints. */
#include "base/text.h"
#include "tests/joint_jobs.h"
#include "tests/with_double.h"

/* Returns the number `name` of the run's report. */
static double solve(const struct joint_job *job, const char *more, const char *name) {
  return json_number(run_ok(job_words(job, more).text).out, name);
}

/* The margin of the work is for another compiler's rounding. */
TEST(each_precision_meets_the_tolerance_in_no_more_transforms_than_it_did) {
  for (const struct joint_job *job = joint_jobs; job < joint_jobs + JOINT_JOB_COUNT; job++) {
    simulate_job(job);
    const double transforms = solve(job, "", "ffts");
    print_message("%s: %.0f transforms\n", job_words(job, "").text, transforms);
    assert_below(transforms, 1.15 * job->transforms);
    if (job == &joint_jobs[FITTED_BINS]) {
      continue;
    }
    run_ok(job_words(job, "--tolerance 1e-7 --output exact.h5").text);
    assert_below(difference("field", "job.rec.h5", "exact.h5", job->numbers), 1e-3);
    run_ok(job_words(job, "--precision mixed").text);
    assert_below(difference("field", "job.rec.h5", "exact.h5", job->numbers), 1e-3);
    run_ok(job_words(job, "--precision single --fft fftw").text);
    assert_below(difference("field", "job.rec.h5", "exact.h5", job->numbers), 1e-3);
  }
}

TEST(a_gpu_at_its_least_budget_gives_the_fields_and_samples_of_the_cpu) {
  for (const struct joint_job *job = joint_jobs; job < joint_jobs + JOINT_JOB_COUNT; job++) {
    if (job == &joint_jobs[WIDE_SHEAR]) {
      continue; /* a GPU has no coarse grid */
    }
    simulate_job(job);
    const char *const flags = "--samples 1 --tolerance 1e-4";
    run_ok(job_words(job, flags).text);
    assert_below(0, json_number(run_ok(at_least_budget(job, flags).text).out, "streamed_bytes"));
    assert_below(difference("field", "gpu.h5", "job.rec.h5", job->numbers), 2e-4);
    assert_below(difference("std", "gpu.h5", "job.rec.h5", job->numbers), 1e-3);
  }
}

/* The random numbers are the same, and a chain forgets small differences. */
TEST(a_gpu_at_its_least_budget_gives_the_chains_of_the_cpu) {
  static const struct {
    int job;
    const char *flags;
  } runs[] = {{COUNTS_AND_MAP, "--fit level"}, {EVOLVED_COUNTS, ""}, {RADIAL_VELOCITIES, ""}};
  for (int i = 0; i < COUNT_OF(runs); i++) {
    const struct joint_job *job = &joint_jobs[runs[i].job];
    simulate_job(job);
    struct words flags = {"--sampler mcmc --chains 1 --samples 4 --tolerance 1e-6 "};
    append(flags.text, sizeof flags.text, "%s", runs[i].flags);
    assert_holds(run_program(job_words(job, flags.text).text).err, "too few to show");
    assert_holds(run_program(at_least_budget(job, flags.text).text).err, "too few to show");
    assert_below(difference("mean", "gpu.h5", "job.rec.h5", job->numbers), 1e-3);
    assert_below(difference("signal_std", "gpu.h5", "job.rec.h5", job->numbers), 1e-3);
  }
}

TEST(a_resumed_run_has_the_bits_of_a_whole_one) {
  for (int i = 0; i < JOINT_JOB_COUNT + 1; i++) {
    const struct joint_job *job = &joint_jobs[i < JOINT_JOB_COUNT ? i : WIDE_SHEAR];
    struct words flags = {"--samples 2"};
    append(flags.text, sizeof flags.text, " --precision %s",
           i < JOINT_JOB_COUNT ? "auto" : "mixed");
    simulate_job(job);
    const double iterations = solve(job, flags.text, "iterations");
    remove("state");
    append(flags.text, sizeof flags.text, " --checkpoint state --resume --output pieced.h5");
    struct words cut = job_words(job, flags.text);
    append(cut.text, sizeof cut.text, " --max-iterations %.0f", floor(iterations / 2));
    assert_int_equal(run_program(cut.text).status, 3);
    assert_holds(run_ok(job_words(job, flags.text).text).out, "\"resumed\": true");
    assert_below(difference("field", "pieced.h5", "job.rec.h5", job->numbers), 0);
    assert_below(difference("std", "pieced.h5", "job.rec.h5", job->numbers), 0);
  }
}

TEST(a_checkpoint_of_other_sets_is_refused) {
  const struct joint_job *job = &joint_jobs[TWO_TRACERS];
  simulate_job(job);
  run_ok(job_words(job, "--checkpoint state").text);
  static const char *const changes[][2] = {{"--bias 3", "data set 2"},
                                           {"--sigma 0.21", "data set 2"},
                                           {"--psf psf.h5:cube", "data set 2"},
                                           {"--and --input job.h5", "data set 3"},
                                           {"--backend cuda", "--backend 'cpu'"}};
  for (int i = 0; i < COUNT_OF(changes); i++) {
    struct words words = job_words(job, "--checkpoint state --resume ");
    append(words.text, sizeof words.text, "%s", changes[i][0]);
    const struct run run = run_program(words.text);
    assert_int_equal(run.status, 2);
    assert_holds(run.err, changes[i][1]);
  }
}

TEST(predictions_survive_a_checkpoint_and_a_gpu_and_other_points_are_refused) {
  const struct joint_job *job = &joint_jobs[STATIONS];
  simulate_job(job);
  remove("state");
  run_ok(job_words(job, "--samples 4").text);
  run_ok(job_words(job, "--samples 2 --checkpoint state --output pieced.h5").text);
  run_ok(job_words(job, "--samples 4 --checkpoint state --resume --output pieced.h5").text);
  run_ok(job_words(job, "--samples 4 --backend cuda --output gpu.h5").text);
  static const char *const results[] = {"predicted", "predicted_std"};
  for (int i = 0; i < COUNT_OF(results); i++) {
    assert_below(difference(results[i], "pieced.h5", "job.rec.h5", JOB_POINTS), 0);
    assert_below(difference(results[i], "gpu.h5", "job.rec.h5", JOB_POINTS), 1e-6);
  }

  write_text("at.txt", "axis0 axis1\n1 2\n3 4\n");
  const struct run run = run_program(job_words(job, "--checkpoint state --resume").text);
  assert_int_equal(run.status, 2);
  assert_holds(run.err, "other grids, points");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_precision_meets_the_tolerance_in_no_more_transforms_than_it_did),
      DOUBLE_TEST(a_gpu_at_its_least_budget_gives_the_fields_and_samples_of_the_cpu),
      DOUBLE_TEST(a_gpu_at_its_least_budget_gives_the_chains_of_the_cpu),
      cmocka_unit_test(a_resumed_run_has_the_bits_of_a_whole_one),
      DOUBLE_TEST(a_checkpoint_of_other_sets_is_refused),
      DOUBLE_TEST(predictions_survive_a_checkpoint_and_a_gpu_and_other_points_are_refused),
  };
  return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
