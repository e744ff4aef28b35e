/* The engine's passes over points, on the CPU. */
#include "engine/cpu/cpu_call.h"
#include "engine/cpu/cpu_passes.h"
#include "engine/cpu/point_loops.h"
#include "engine/kernel.h"

enum { POINTS_WORTH_A_THREAD = 8192, CHUNK = 1024 };

static const struct point_loops *point_loops_of(const struct engine *engine) {
  return point_loops_for(engine->settings.precision, engine->settings.instructions);
}

struct sweep {
  struct cpu_call call;
  const struct vector *values;
};

static void sweep_task(const void *context, MAYBE_UNUSED char *scratch, int64_t first, int64_t end,
                       double *sums) {
  const struct sweep *sweep = context;
  double unwanted[CHUNK] = {0};
  for (int64_t at = first; at < end; at += CHUNK) {
    void *values = sweep->values ? (void *)element_of(sweep->values, at) : unwanted;
    cpu_call_run(&sweep->call, &(struct stretch){at, least(CHUNK, end - at), .values = values},
                 sums);
  }
}

void pass_over_points(struct engine *engine, const struct call *call, int64_t count,
                      const struct vector *values, double *sums) {
  const struct sweep sweep = {cpu_call_of(engine, call, sums), values};
  cpu_call_share(&sweep.call, &engine->team, sweep_task, &sweep, count, POINTS_WORTH_A_THREAD);
}

void cpu_interpolate(struct engine *engine, const struct point_pass *pass) {
  team_run(&engine->team, point_loops_of(engine)->interpolate, pass, pass->count,
           POINTS_WORTH_A_THREAD, NULL, 0);
}

void cpu_spread(struct engine *engine, const struct point_pass *pass) {
  const int64_t planes = pass->planes + (pass->planes > 0 && pass->plane_after != pass->cells);
  team_run(&engine->team, point_loops_of(engine)->spread, pass, planes,
           divide_up(POINTS_WORTH_A_THREAD, pass->n[1] * pass->n[2]), NULL, 0);
}

void cpu_multiply_sparse(struct engine *engine, const struct sparse_pass *pass) {
  team_run(&engine->team, point_loops_of(engine)->multiply_sparse, pass, pass->rows,
           POINTS_WORTH_A_THREAD / 8, NULL, 0);
}
