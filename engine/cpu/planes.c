/* The passes over planes: cell kernels, fused with the transforms along the last two axes. */
#include "engine/cpu/cpu_passes.h"
#include "engine/cpu/slabs.h"

struct pass {
  const struct cpu_engine *cpu;
  const struct bundle_loops *loops;
  bool to_cells, to_modes;
  struct cpu_call call;
};

static const struct run_of_lines nothing;

static struct run_of_lines stretch(char *first, int64_t bytes) {
  return (struct run_of_lines){first, FETCHED_BYTES, bytes / FETCHED_BYTES};
}

/* Between a plane's columns, and its rows' half spectra in the thread's own memory. */
static void transform_across_rows(const struct pass *pass, char *scratch, int64_t plane,
                                  bool backward) {
  const struct cpu_engine *cpu = pass->cpu;
  const int64_t lanes = pass->loops->lanes;
  const int64_t length = cpu->grid->n[1];
  const int64_t line_bytes = length * cpu->complex_bytes;
  for (int64_t line = 0; line < cpu->half; line += lanes) {
    const struct bundles bundles = lines_bundles(
        &cpu->lines[1], scratch + cpu->scratch.plane + line / lanes * cpu->across_bytes);
    const int64_t count = least(lanes, cpu->half - line);
    char *place = cpu->communicator
                      ? slabs_find(cpu, plane, line * length, count * length)
                      : (char *)cpu->buffer + plane * cpu->plane_bytes + line * line_bytes;
    const struct run_of_lines packed = {place ? place : scratch + cpu->scratch.uncut, line_bytes,
                                        count};
    if (backward) {
      slabs_copy(cpu, plane, line * length, place ? 0 : count * length, packed.first, false);
      pass->loops->from_lines(&packed, &bundles);
    }
    lines_transform(&cpu->lines[1], bundles.values, scratch + cpu->scratch.spare, backward,
                    place ? stretch(place + count * line_bytes, lanes * line_bytes) : nothing);
    if (!backward) {
      pass->loops->to_lines(&bundles, &packed);
      slabs_copy(cpu, plane, line * length, place ? 0 : count * length, packed.first, true);
    }
  }
}

static void do_strip(const struct pass *pass, char *scratch, int64_t row,
                     const struct halves *halves, double *sums) {
  const struct cpu_engine *cpu = pass->cpu;
  const struct bundles bundles = lines_bundles(&cpu->lines[2], scratch + cpu->scratch.bundles);
  const struct run_of_lines cells = {scratch + cpu->scratch.strip, cpu->row_bytes,
                                     halves->rows.count};
  if (pass->to_cells) {
    pass->loops->from_halves(halves, &bundles);
    lines_transform(&cpu->lines[2], bundles.values, scratch + cpu->scratch.spare, true, nothing);
    pass->loops->to_rows(&bundles, &cells);
  }
  cpu_call_run(
      &pass->call,
      &(struct stretch){row * bundles.length, cells.count * bundles.length, .values = cells.first},
      sums);
  if (pass->to_modes) {
    pass->loops->from_rows(&cells, &bundles);
    lines_transform(&cpu->lines[2], bundles.values, scratch + cpu->scratch.spare, false, nothing);
    pass->loops->to_halves(&bundles, halves);
  }
}

static void cube_task(const void *context, char *scratch, int64_t first, int64_t end,
                      double *sums) {
  const struct pass *pass = context;
  const struct cpu_engine *cpu = pass->cpu;
  const int64_t height = cpu->grid->n[1];
  for (int64_t plane = first / height; plane < end / height; plane++) {
    if (pass->to_cells) {
      transform_across_rows(pass, scratch, plane, true);
    }
    for (int64_t row = 0; row < height; row += cpu->strip) {
      const struct halves halves = {
          {scratch + cpu->scratch.plane, 0, least(cpu->strip, height - row)},
          cpu->across_bytes,
          (const int32_t *)cpu->lines[1].order + row};
      do_strip(pass, scratch, plane * height + row, &halves, sums);
    }
    if (pass->to_modes) {
      transform_across_rows(pass, scratch, plane, false);
    }
  }
}

/* The rows of a map are its planes. */
static void map_task(const void *context, char *scratch, int64_t first, int64_t end, double *sums) {
  const struct pass *pass = context;
  const struct cpu_engine *cpu = pass->cpu;
  for (int64_t row = first; row < end; row += cpu->strip) {
    const struct run_of_lines rows = {cpu->communicator
                                          ? scratch + cpu->scratch.uncut
                                          : (char *)cpu->buffer + row * cpu->plane_bytes,
                                      cpu->plane_bytes, least(cpu->strip, end - row)};
    for (int64_t i = 0; cpu->communicator && pass->to_cells && i < rows.count; i++) {
      slabs_copy(cpu, row + i, 0, cpu->columns, rows.first + i * rows.spacing, false);
    }
    do_strip(pass, scratch, row, &(struct halves){rows, 0, NULL}, sums);
    for (int64_t i = 0; cpu->communicator && pass->to_modes && i < rows.count; i++) {
      slabs_copy(cpu, row + i, 0, cpu->columns, rows.first + i * rows.spacing, true);
    }
  }
}

void pass_over_planes(struct engine *engine, enum cell_pass kind, const struct call *call,
                      double *sums) {
  const struct cpu_engine *cpu = &engine->cpu;
  const struct row_loops *loops = cpu->team->loops;
  const struct pass pass = {cpu, loops->bundles, kind & PASS_STORE, kind & PASS_LOAD,
                            cpu_call_of(engine, call, sums)};
  if (cpu->communicator && pass.to_cells) {
    slabs_transpose(engine, true);
  }
  cpu_call_share(&pass.call, cpu->team, cpu->grid->n[1] > 1 ? cube_task : map_task, &pass,
                 cpu->grid->planes * cpu->grid->n[1], cpu->row_grain);
  if (cpu->communicator && pass.to_modes) {
    slabs_transpose(engine, false);
  }
}
