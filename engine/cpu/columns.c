/* The pass over columns: a mode kernel, fused with the transforms along the first axis. */
#include "engine/cpu/cpu_passes.h"
#include "engine/cpu/cpu_transforms.h"

/* Fewer are done before another thread wakes. */
enum { MODES_WORTH_A_THREAD = 4096 };

struct pass {
  const struct cpu_engine *cpu;
  struct cpu_call call;
  enum direction direction;
  bool is_of_waves;
};

/* An entry of the table for each part of each mode of `count` columns. */
static const void *unfolded(const struct cpu_engine *cpu, const struct vector *table,
                            int64_t column, int64_t count, char *out) {
  const int64_t *n = cpu->grid->n;
  const struct row_loops *loops = cpu->team->loops;
  if (cpu->whole_tables || (n[0] <= 2 && n[1] <= 2)) { /* no axis that short is folded */
    loops->repeat(element_of(table, column * n[0]), count * n[0], out);
    return out;
  }
  for (int64_t i = 0, line = column / n[1], mode1 = column % n[1]; i < count; i++) {
    const int64_t folded = line * (n[1] / 2 + 1) + least(mode1, n[1] - mode1);
    loops->unfold(element_of(table, folded * (n[0] / 2 + 1)), n[0], out + i * cpu->column_bytes);
    if (++mode1 == n[1]) {
      mode1 = 0;
      line++;
    }
  }
  return out;
}

/* On as many of `count` columns as one call can take, all with one scale. Returns how many. */
static int64_t apply_kernel(const struct pass *pass, char *scratch, int64_t column, int64_t count,
                            void *modes, double *sums) {
  const struct cpu_engine *cpu = pass->cpu;
  const struct cpu_call *call = &pass->call;
  const int64_t *n = cpu->grid->n;
  const int64_t mode2 = cpu->first_line + column / n[1];
  const int copies = mode2 == 0 || 2 * mode2 == n[2] ? 1 : 2;
  const int64_t end_of_scale = copies == 1 ? mode2 + 1 : (n[2] + 1) / 2;
  count =
      least(least(count, cpu->columns_per_call), (end_of_scale - cpu->first_line) * n[1] - column);
  count = pass->is_of_waves ? 1 : count;
  const double scale = mode_scale(cpu->grid, copies);
  struct stretch stretch = {.first = 2 * n[0] * column,
                            .count = 2 * n[0] * count,
                            .values = modes,
                            .scale_in = scale,
                            .scale_out = scale / copies,
                            .zero_index = cpu->first_line == 0 ? 0 : -1,
                            .mode = {0, (int)(column % n[1]), (int)mode2},
                            .side = {(int)n[0], (int)n[1], (int)n[2]}};
  for (int i = 0; i < call->table_count; i++) {
    stretch.tables[i] =
        i > 0 && call->tables[i]->values == call->tables[i - 1]->values
            ? stretch.tables[i - 1]
            : unfolded(cpu, call->tables[i], column, count, scratch + cpu->scratch.tables[i]);
  }
  cpu_call_run(call, &stretch, sums);
  return count;
}

/* The processor cannot foresee one short run in each of hundreds of planes, so the next tile is
 * named during this one. */
static void columns_task(const void *context, char *scratch, int64_t first, int64_t end,
                         double *sums) {
  const struct pass *pass = context;
  const struct cpu_engine *cpu = pass->cpu;
  for (int64_t column = first; column < end; column += cpu->batch[0]) {
    char *cells = (char *)cpu->buffer + column * cpu->complex_bytes;
    const struct run_of_lines modes = {scratch + cpu->scratch.tile, cpu->column_bytes,
                                       least(cpu->batch[0], end - column)};
    struct run_of_lines ahead = {cells + FETCHED_BYTES, cpu->piece_bytes,
                                 column % cpu->tile_columns ? 0 : cpu->grid->n[0]};
    if (pass->direction & ANALYSE) {
      cpu->transforms->columns(cpu, scratch, cells, &modes, ahead, false);
      ahead.count = 0;
    }
    for (int64_t i = 0; i < modes.count;) {
      i += apply_kernel(pass, scratch, column + i, modes.count - i, modes.first + i * modes.spacing,
                        sums);
    }
    if (pass->direction & SYNTHESISE) {
      cpu->transforms->columns(cpu, scratch, cells, &modes, ahead, true);
    }
  }
}

void pass_over_columns(struct engine *engine, enum direction direction, const struct call *call,
                       double *sums) {
  const struct cpu_engine *cpu = &engine->cpu;
  const struct pass pass = {cpu, cpu_call_of(engine, call, sums), direction,
                            call->kernel->kind == OVER_WAVES};
  const int64_t grain =
      round_up(divide_up(MODES_WORTH_A_THREAD, cpu->grid->n[0]), cpu->tile_columns);
  cpu_call_share(&pass.call, cpu->team, columns_task, &pass, cpu->own_columns, grain);
}
