#include "engine/cpu/cpu_call.h"

struct cpu_call cpu_call_of(const struct engine *engine, const struct call *call, double *sums) {
  const struct kernel_loops *loops =
      kernel_loops_for(engine->settings.precision, engine->settings.instructions);
  return (struct cpu_call){loops->of_kernel[call->kernel],
                           bind_call(call),
                           signature_of(call->kernel)->kind == MODE_KERNEL ? 2 : 0,
                           {call->response, call->root ? call->root : call->response},
                           call->kernel == KERNEL_multiply,
                           KERNEL_SUMS,
                           sums};
}

void cpu_call_share(const struct cpu_call *call, const struct team *team, team_task task,
                    const void *context, int64_t units, int64_t grain) {
  double unwanted[KERNEL_SUMS];
  team_run(team, task, context, units, grain, call->sums ? call->sums : unwanted, call->sum_count);
}
