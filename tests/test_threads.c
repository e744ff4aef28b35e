/* How many threads a run takes, on made-up machines and a made-up clock. */
#include "base/machine.h"
#include "base/pace.h"
#include "tests/sandbox.h"

TEST(the_quota_is_the_least_along_the_cgroups) {
  assert_true(isinf(machine_core_quota("root")));
  write_text("root/proc/self/cgroup", "0::/job/step\n");
  write_text("root/sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  assert_true(isinf(machine_core_quota("root")));
  write_text("root/sys/fs/cgroup/job/cpu.max", "125000 50000\n");
  write_text("root/sys/fs/cgroup/cpu.max", "800000 100000\n");
  assert_near(machine_core_quota("root"), 2.5, 0);

  write_text("root/proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/job\n");
  write_text("root/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  write_text("root/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  write_text("root/sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "100000\n");
  write_text("root/sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000\n");
  assert_true(isinf(machine_core_quota("root")));
  write_text("root/sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "300000\n");
  write_text("root/sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000\n");
  assert_near(machine_core_quota("root"), 3, 0);
}

enum { THREADS = 16, PASSES = 2000 };
static const double work_of_a_pass = 2e-3;
static const double time_slice = 4e-3;

/* A pass on more threads than there are free cores waits for a time slice. Returns the time that
 * they all took, over the least possible. */
static double run_passes(struct pace *pace, double *now, int free_cores) {
  const double start = *now;
  for (int i = 0; i < PASSES; i++) {
    const int threads = pace_threads(pace, THREADS, *now);
    assert_true(threads >= 1 && threads <= THREADS);
    const double work = work_of_a_pass / threads;
    const double end = *now + work + (threads > free_cores ? time_slice : 0);
    if (threads > 1) {
      pace_record(pace, threads, *now, end, work);
    }
    *now = end;
  }
  return (*now - start) / (PASSES * work_of_a_pass / free_cores);
}

TEST(the_threads_follow_the_free_cores) {
  struct pace pace = pace_begin(false, 0);
  double now = 100;
  assert_near(run_passes(&pace, &now, THREADS), 1, 1e-6);
  assert_below(run_passes(&pace, &now, 4), 1.15);
  assert_below(run_passes(&pace, &now, 1), 1.15);
  now += 2;
  assert_near(run_passes(&pace, &now, THREADS), 1, 1e-6);
}

TEST(a_slow_waking_or_one_hiccup_costs_no_thread) {
  struct pace pace = pace_begin(false, 0);
  for (int i = 0; i < PASSES; i++) {
    const double start = 1e-3 * i;
    pace_record(&pace, THREADS, start, start + (i == 0 ? time_slice : 2e-4), 1e-5);
    assert_int_equal(pace_threads(&pace, THREADS, start), THREADS);
  }
}

TEST(a_run_on_a_full_machine_starts_on_one_thread) {
  write_text("root/proc/stat", "cpu 1 2 3\nprocs_running 1\nprocs_blocked 99999\n");
  assert_false(machine_is_full("root"));
  write_text("root/proc/stat", "cpu 1 2 3\nprocs_running 99999\n");
  const struct pace pace = pace_begin(machine_is_full("root"), 100);
  assert_int_equal(pace_threads(&pace, THREADS, 100.1), 1);
  assert_int_equal(pace_threads(&pace, THREADS, 101), THREADS);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_quota_is_the_least_along_the_cgroups),
                                     cmocka_unit_test(the_threads_follow_the_free_cores),
                                     cmocka_unit_test(a_run_on_a_full_machine_starts_on_one_thread),
                                     cmocka_unit_test(a_slow_waking_or_one_hiccup_costs_no_thread)};
  return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
