/* The threads that share a pass over the grid, and the memory that each works in. */
#ifndef BASE_TEAM_H
#define BASE_TEAM_H

#include "base/arena.h"
#include "base/row_loops.h"

#include <stdbool.h>

enum { TEAM_MOST_SUMS = 204 };

struct team {
  const struct row_loops *loops;
  int threads;
  bool gives_way;        /* to other processes, by using fewer */
  int64_t scratch_bytes; /* of each thread */
  void *scratch;
  void *partial_sums;
};

/* Sets aside `bytes` of each thread's scratch, aligned to 64, and returns their offset. */
int64_t team_reserve(struct team *team, int64_t bytes);

/* After the last team_reserve. */
void team_request(struct team *team, struct arena *arena);

/* In its place, for a team that takes turns with another, and borrows its partial sums. */
void team_request_scratch(struct team *team, struct arena *arena);

/* Does units [first, end) and adds to `sums`. */
typedef void (*team_task)(const void *context, char *scratch, int64_t first, int64_t end,
                          double *sums);

/* Shares out `units` in pieces that are multiples of `grain`. The pieces do not depend on the
 * number of threads, and their sums are added in order, so the totals have the same bits for any.
 */
void team_run(const struct team *team, team_task task, const void *context, int64_t units,
              int64_t grain, double *sums, int sum_count);

/* memcpy, faster than one core can. */
void team_copy(const struct team *team, char *to, const char *from, int64_t bytes);

#endif
