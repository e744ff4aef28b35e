/* A call made ready for the CPU's threads. */
#ifndef ENGINE_CPU_CPU_CALL_H
#define ENGINE_CPU_CPU_CALL_H

#include "engine/cpu/loop.h"
#include "engine/engine.h"

struct cpu_call {
  kernel_loop loop;
  struct bound_call bound;
  int table_count;
  const struct vector *tables[MOST_TABLES_READ];
  int sum_count;
  double *sums; /* or NULL */
};

struct cpu_call cpu_call_of(const struct engine *engine, const struct call *call, double *sums);

/* Within a task, with that task's sums. */
static inline void cpu_call_run(const struct cpu_call *call, const struct stretch *stretch,
                                double *sums) {
  call->loop(&call->bound, stretch, sums);
}

/* team_run, for a task that runs the call. Delivers the call's sums. */
void cpu_call_share(const struct cpu_call *call, const struct team *team, team_task task,
                    const void *context, int64_t units, int64_t grain);

#endif
