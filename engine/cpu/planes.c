/* The passes over planes: cell kernels, fused with the transforms along the last two axes. */
#include "engine/cpu/cpu_passes.h"
#include "engine/cpu/cpu_transforms.h"
#include "engine/cpu/slabs.h"

/* Fewer are done before another thread wakes. */
enum { CELLS_WORTH_A_THREAD = 8192 };

struct pass {
  const struct cpu_engine *cpu;
  bool to_cells, to_modes;
  struct cpu_call call;
};

/* Between a plane's columns, and its rows' half spectra in the thread's own memory. A batch that
 * is cut between two ranks goes through a copy. */
static void transform_across_rows(const struct cpu_engine *cpu, char *scratch, int64_t plane,
                                  bool backward) {
  const int64_t length = cpu->grid->n[1];
  const int64_t line_bytes = length * cpu->complex_bytes;
  for (int64_t line = 0; line < cpu->half; line += cpu->batch[1]) {
    const int64_t count = least(cpu->batch[1], cpu->half - line);
    char *place = cpu->communicator
                      ? slabs_find(cpu, plane, line * length, count * length)
                      : (char *)cpu->buffer + plane * cpu->plane_bytes + line * line_bytes;
    const struct run_of_lines modes = {place ? place : scratch + cpu->scratch.uncut, line_bytes,
                                       count};
    const struct run_of_lines ahead = {modes.first + count * line_bytes, FETCHED_BYTES,
                                       place ? cpu->batch[1] * line_bytes / FETCHED_BYTES : 0};
    if (!place && backward) {
      slabs_copy(cpu, plane, line * length, count * length, modes.first, false);
    }
    cpu->transforms->across(cpu, scratch, line, &modes, ahead, backward);
    if (!place && !backward) {
      slabs_copy(cpu, plane, line * length, count * length, modes.first, true);
    }
  }
}

/* On `count` rows from number `row` of the slab. `halves` is NULL in a cube. */
static void do_strip(const struct pass *pass, char *scratch, int64_t row, int64_t count,
                     const struct run_of_lines *halves, double *sums) {
  const struct cpu_engine *cpu = pass->cpu;
  const int64_t *n = cpu->grid->n;
  const struct run_of_lines cells = {scratch + cpu->scratch.strip, cpu->row_bytes, count};
  if (pass->to_cells) {
    cpu->transforms->rows(cpu, scratch, &cells, halves, row % n[1], true);
  }
  cpu_call_run(&pass->call, &(struct stretch){row * n[2], count * n[2], .values = cells.first},
               sums);
  if (pass->to_modes) {
    cpu->transforms->rows(cpu, scratch, &cells, halves, row % n[1], false);
  }
}

static void cube_task(const void *context, char *scratch, int64_t first, int64_t end,
                      double *sums) {
  const struct pass *pass = context;
  const struct cpu_engine *cpu = pass->cpu;
  const int64_t height = cpu->grid->n[1];
  for (int64_t plane = first / height; plane < end / height; plane++) {
    if (pass->to_cells) {
      transform_across_rows(cpu, scratch, plane, true);
    }
    for (int64_t row = 0; row < height; row += cpu->batch[2]) {
      do_strip(pass, scratch, plane * height + row, least(cpu->batch[2], height - row), NULL, sums);
    }
    if (pass->to_modes) {
      transform_across_rows(cpu, scratch, plane, false);
    }
  }
}

/* The rows of a map are its planes. */
static void map_task(const void *context, char *scratch, int64_t first, int64_t end, double *sums) {
  const struct pass *pass = context;
  const struct cpu_engine *cpu = pass->cpu;
  for (int64_t row = first; row < end; row += cpu->batch[2]) {
    const struct run_of_lines rows = {cpu->communicator
                                          ? scratch + cpu->scratch.uncut
                                          : (char *)cpu->buffer + row * cpu->plane_bytes,
                                      cpu->plane_bytes, least(cpu->batch[2], end - row)};
    for (int64_t i = 0; cpu->communicator && pass->to_cells && i < rows.count; i++) {
      slabs_copy(cpu, row + i, 0, cpu->columns, rows.first + i * rows.spacing, false);
    }
    do_strip(pass, scratch, row, rows.count, &rows, sums);
    for (int64_t i = 0; cpu->communicator && pass->to_modes && i < rows.count; i++) {
      slabs_copy(cpu, row + i, 0, cpu->columns, rows.first + i * rows.spacing, true);
    }
  }
}

void pass_over_planes(struct engine *engine, enum cell_pass kind, const struct call *call,
                      double *sums) {
  const struct cpu_engine *cpu = &engine->cpu;
  const int64_t *n = cpu->grid->n;
  const struct pass pass = {cpu, kind & PASS_STORE, kind & PASS_LOAD,
                            cpu_call_of(engine, call, sums)};
  const int64_t grain =
      round_up(divide_up(CELLS_WORTH_A_THREAD, n[2]), n[1] > 1 ? n[1] : cpu->batch[2]);
  if (cpu->communicator && pass.to_cells) {
    engine->sent_bytes += slabs_transpose(cpu, true);
  }
  cpu_call_share(&pass.call, cpu->team, n[1] > 1 ? cube_task : map_task, &pass,
                 cpu->grid->planes * n[1], grain);
  if (cpu->communicator && pass.to_modes) {
    engine->sent_bytes += slabs_transpose(cpu, false);
  }
}
