#include "engine/cpu/cpu_call.h"

#include "engine/operands.h"

struct cpu_call cpu_call_of(const struct engine *engine, const struct call *call, double *sums) {
  const struct engine_settings *settings = &engine->settings;
  const struct operands operands = operands_of(call);
  void *places[MOST_OPERANDS];
  for (int i = 0; i < operands.count; i++) {
    places[i] = operands.vector[i] ? operands.vector[i]->values : NULL;
  }
  const struct kernel_loops *loops = kernel_loops_for(settings->precision, settings->instructions);
  struct cpu_call ready = {.loop = loops->of_kernel[call->kernel->number],
                           .bound = bind_call(call, operands.count, places, settings->precision),
                           .table_count = operands.table_count,
                           .sum_count = sum_count_of(call),
                           .sums = sums};
  memcpy(ready.tables, operands.vector, sizeof(void *) * (size_t)operands.table_count);
  return ready;
}

void cpu_call_share(const struct cpu_call *call, const struct team *team, team_task task,
                    const void *context, int64_t units, int64_t grain) {
  double unwanted[KERNEL_SUMS];
  team_run(team, task, context, units, grain, call->sums ? call->sums : unwanted, call->sum_count);
}
