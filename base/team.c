#include "base/team.h"

#include "base/grid.h"
#include "base/machine.h"
#include "base/pace.h"

#include <omp.h>
#include <string.h>
#include <time.h>

/* Enough to balance a hundred threads, and few enough that adding their sums costs nothing. */
enum { MOST_PIECES = 512 };

/* What the plan allows for the part of its stack that a thread touches. */
enum { STACK_IN_USE = 256 << 10 };

/* A shorter copy is over before another thread wakes. */
enum { BYTES_WORTH_A_THREAD = 1 << 18 };

/* No two threads share a page of scratch. A vector loop may run one vector past its piece of it. */
enum { PAGE = 4096, WIDEST_VECTOR = 64 };

int64_t team_reserve(struct team *team, int64_t bytes) {
  const int64_t offset = team->scratch_bytes;
  team->scratch_bytes += round_up(bytes, WIDEST_VECTOR) + WIDEST_VECTOR;
  return offset;
}

void team_request_scratch(struct team *team, struct arena *arena) {
  team->scratch_bytes = round_up(team->scratch_bytes, PAGE);
  arena_request(arena, "threads", team->threads * team->scratch_bytes, &team->scratch);
}

void team_request(struct team *team, struct arena *arena) {
  team_request_scratch(team, arena);
  arena_request(arena, "threads", (int64_t)sizeof(double) * MOST_PIECES * TEAM_MOST_SUMS,
                &team->partial_sums);
  arena_allow(arena, "threads", (int64_t)team->threads * STACK_IN_USE);
}

struct pass {
  const struct team *team;
  team_task task;
  const void *context;
  int64_t units, piece_units, pieces;
  int sum_count;
};

static void run_piece(const struct pass *pass, int thread, int64_t piece) {
  const struct team *team = pass->team;
  const size_t sum_bytes = sizeof(double) * (size_t)pass->sum_count;
  double own[TEAM_MOST_SUMS];
  memset(own, 0, sum_bytes);
  pass->task(pass->context, (char *)team->scratch + thread * team->scratch_bytes,
             piece * pass->piece_units, least(pass->units, (piece + 1) * pass->piece_units), own);
  memcpy((double *)team->partial_sums + piece * pass->sum_count, own, sum_bytes);
}

static double seconds_on_a_core(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Returns the time that the busiest thread worked. */
static double run_in_parallel(const struct pass *pass, int threads) {
  double work = 0;
#pragma omp parallel num_threads(threads) reduction(max : work)
  {
    const double start = seconds_on_a_core();
#pragma omp for schedule(guided) nowait
    for (int64_t piece = 0; piece < pass->pieces; piece++) {
      run_piece(pass, omp_get_thread_num(), piece);
    }
    work = seconds_on_a_core() - start;
  }
  return work;
}

/* The load is the machine's, so what one solver has learnt serves the caller's next. */
static struct pace *pace_of_caller(void) {
  static _Thread_local struct pace pace;
  if (pace.limit == 0) {
    pace = pace_begin(machine_is_full(""), omp_get_wtime());
  }
  return &pace;
}

static void run_pieces(const struct pass *pass) {
  const struct team *team = pass->team;
  const int most = pass->pieces > 1 ? team->threads : 1;
  struct pace *pace = most > 1 && team->gives_way ? pace_of_caller() : NULL;
  const double start = pace ? omp_get_wtime() : 0;
  const int threads = pace ? pace_threads(pace, most, start) : most;
  if (threads == 1) {
    for (int64_t piece = 0; piece < pass->pieces; piece++) {
      run_piece(pass, 0, piece);
    }
    return;
  }
  const double work = run_in_parallel(pass, threads);
  if (pace) {
    pace_record(pace, threads, start, omp_get_wtime(), work);
  }
}

void team_run(const struct team *team, team_task task, const void *context, int64_t units,
              int64_t grain, double *sums, int sum_count) {
  const int64_t piece_units = round_up(divide_up(units + (units == 0), MOST_PIECES), grain);
  const int64_t pieces = divide_up(units, piece_units);
  run_pieces(&(struct pass){team, task, context, units, piece_units, pieces, sum_count});

  const double *partial = team->partial_sums;
  for (int i = 0; i < sum_count; i++) {
    sums[i] = 0;
    for (int64_t piece = 0; piece < pieces; piece++) {
      sums[i] += partial[piece * sum_count + i];
    }
  }
}

struct copy {
  char *to;
  const char *from;
};

static void copy_task(const void *context, __attribute__((unused)) char *scratch, int64_t first,
                      int64_t end, __attribute__((unused)) double *sums) {
  const struct copy *copy = context;
  memcpy(copy->to + first, copy->from + first, (size_t)(end - first));
}

void team_copy(const struct team *team, char *to, const char *from, int64_t bytes) {
  team_run(team, copy_task, &(struct copy){to, from}, bytes, BYTES_WORTH_A_THREAD, NULL, 0);
}
