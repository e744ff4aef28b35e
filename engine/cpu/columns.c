/* The pass over columns: a mode kernel, fused with the transforms along the first axis. */
#include "engine/cpu/cpu_passes.h"

#include <math.h>

enum { MODES_WORTH_A_THREAD = 4096 };

struct pass {
  const struct cpu_engine *cpu;
  struct cpu_call call;
  enum direction direction;
};

static const void *folded_column(const struct cpu_engine *cpu, const struct vector *table,
                                 int64_t column) {
  const int64_t *n = cpu->grid->n;
  const int64_t mode1 = least(column % n[1], n[1] - column % n[1]);
  return element_of(table, (column / n[1] * (n[1] / 2 + 1) + mode1) * (n[0] / 2 + 1));
}

static const void *unfolded(const struct cpu_engine *cpu, const struct vector *table,
                            int64_t column, void *out) {
  const int64_t *n = cpu->grid->n;
  const struct row_loops *loops = cpu->team->loops;
  if (cpu->whole_tables) {
    loops->repeat(element_of(table, column * n[0]), n[0], out);
    return out;
  }
  loops->unfold(folded_column(cpu, table, column), n[0], out);
  return out;
}

static void apply_kernel(const struct pass *pass, char *scratch, int64_t column, void *modes,
                         double *sums) {
  const struct cpu_engine *cpu = pass->cpu;
  const struct cpu_call *call = &pass->call;
  const int64_t *n = cpu->grid->n;
  const int64_t mode2 = cpu->first_line + column / n[1];
  const int copies = mode2 == 0 || 2 * mode2 == n[2] ? 1 : 2;
  const double scale = mode_scale(cpu->grid, copies);
  struct stretch stretch = {.first = 2 * n[0] * column,
                            .count = 2 * n[0],
                            .values = modes,
                            .scale_in = scale,
                            .scale_out = scale / copies,
                            .zero_index = cpu->first_line == 0 ? 0 : -1};
  for (int i = 0; i < call->table_count; i++) {
    stretch.tables[i] =
        i > 0 && call->tables[i]->values == call->tables[i - 1]->values
            ? stretch.tables[i - 1]
            : unfolded(cpu, call->tables[i], column, scratch + cpu->scratch.tables[i]);
  }
  cpu_call_run(call, &stretch, sums);
}

/* A plain filter has no need of its columns one by one. */
static void multiply_bundles(const struct pass *pass, int64_t column,
                             const struct bundles *bundles) {
  const struct cpu_engine *cpu = pass->cpu;
  const struct bundle_loops *loops = cpu->team->loops->bundles;
  const void *tables[MOST_LANES];
  for (int64_t i = 0; i < loops->lanes; i++) {
    tables[i] = folded_column(cpu, pass->call.tables[0], column + i);
  }
  loops->multiply(bundles, tables, 1 / (double)cpu->grid->cells);
}

static void run_kernel(const struct pass *pass, char *scratch, int64_t column, int64_t count,
                       const struct bundles *bundles, double *sums) {
  const struct cpu_engine *cpu = pass->cpu;
  const struct bundle_loops *loops = cpu->team->loops->bundles;
  if (pass->call.only_multiplies && pass->direction == FILTER && !cpu->whole_tables &&
      count == loops->lanes) {
    multiply_bundles(pass, column, bundles);
    return;
  }
  const struct run_of_lines packed = {scratch + cpu->scratch.tile, cpu->column_bytes, count};
  if (pass->direction & ANALYSE) {
    loops->to_lines(bundles, &packed);
  }
  for (int64_t i = 0; i < count; i++) {
    apply_kernel(pass, scratch, column + i, packed.first + i * packed.spacing, sums);
  }
  if (pass->direction & SYNTHESISE) {
    loops->from_lines(&packed, bundles);
  }
}

/* The last tile runs into the planes' padding, which gets zeros. The processor cannot foresee one
 * short run in each of hundreds of planes, so the next tile is fetched during this one. */
static void columns_task(const void *context, char *scratch, int64_t first, int64_t end,
                         double *sums) {
  const struct pass *pass = context;
  const struct cpu_engine *cpu = pass->cpu;
  const struct bundle_loops *loops = cpu->team->loops->bundles;
  const struct bundles bundles = lines_bundles(&cpu->lines[0], scratch + cpu->scratch.bundles);
  for (int64_t column = first; column < end; column += loops->lanes) {
    char *tile = (char *)cpu->buffer + column * cpu->complex_bytes;
    struct run_of_lines next = {tile + FETCHED_BYTES, cpu->piece_bytes,
                                column % cpu->tile_columns ? 0 : bundles.length};
    if (pass->direction & ANALYSE) {
      loops->from_spread(tile, cpu->piece_bytes, &bundles);
      lines_transform(&cpu->lines[0], bundles.values, scratch + cpu->scratch.spare, false, next);
      next.count = 0;
    }
    run_kernel(pass, scratch, column, least(loops->lanes, end - column), &bundles, sums);
    if (pass->direction & SYNTHESISE) {
      lines_transform(&cpu->lines[0], bundles.values, scratch + cpu->scratch.spare, true, next);
      loops->to_spread(&bundles, tile, cpu->piece_bytes);
    }
  }
}

void pass_over_columns(struct engine *engine, enum direction direction, const struct call *call,
                       double *sums) {
  const struct cpu_engine *cpu = &engine->cpu;
  const struct pass pass = {cpu, cpu_call_of(engine, call, sums), direction};
  const int64_t grain =
      round_up(divide_up(MODES_WORTH_A_THREAD, cpu->grid->n[0]), cpu->tile_columns);
  cpu_call_share(&pass.call, cpu->team, columns_task, &pass, cpu->own_columns, grain);
}
