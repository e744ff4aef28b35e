/* The passes' transforms, by fft/simd. A batch has a line for each lane, or two real rows. */
#include "engine/cpu/cpu_transforms.h"

static const struct run_of_lines nothing;

/* The scratch plane has a block of bundles for each batch of lines across the rows. */
static int64_t block_bytes(const struct cpu_engine *cpu) {
  const struct bundle_loops *loops = cpu->simd[1].loops;
  return (cpu->grid->n[1] + loops->lanes) * loops->bundle_bytes;
}

static void plan(struct engine *engine, struct arena *arena) {
  struct cpu_engine *cpu = &engine->cpu;
  struct team *team = &engine->team;
  const int64_t *n = cpu->grid->n;
  int64_t spare_bytes = 0;
  for (int i = 0; i < 3; i++) {
    line_plan_request(&cpu->simd[i], engine->settings.precision, engine->settings.instructions,
                      n[i], arena);
    spare_bytes = greatest(spare_bytes, line_plan_spare_bytes(&cpu->simd[i]));
  }
  const struct bundle_loops *loops = cpu->simd[0].loops;
  cpu->batch[0] = cpu->batch[1] = loops->lanes;
  cpu->batch[2] = 2 * loops->lanes;
  cpu->tile_columns = FETCHED_BYTES / cpu->complex_bytes;
  cpu->column_bytes = odd_multiple(n[0] * cpu->complex_bytes, CACHE_LINE);
  cpu->overhang = n[1] > 1 ? CACHE_LINE : 0; /* of the last line's last vector */
  cpu->pads_thin_planes = true;              /* since the last batch of columns is a whole one */

  const int64_t longest = greatest(greatest(n[0], n[1]), n[2]);
  cpu->scratch.stage = team_reserve(team, (longest + loops->lanes) * loops->bundle_bytes);
  cpu->scratch.spare = team_reserve(team, spare_bytes);
  cpu->scratch.plane =
      team_reserve(team, n[1] > 1 ? divide_up(cpu->half, loops->lanes) * block_bytes(cpu) : 0);
}

static rec_status start(struct engine *engine) {
  for (int i = 0; i < 3; i++) {
    line_plan_fill(&engine->cpu.simd[i], (char *)engine->team.scratch + engine->cpu.scratch.spare);
  }
  return REC_OK;
}

static void rows(const struct cpu_engine *cpu, char *scratch, const struct run_of_lines *cells,
                 const struct run_of_lines *halves, int64_t row, bool backward) {
  const struct line_plan *line = &cpu->simd[2];
  const struct bundles bundles = line_plan_bundles(line, scratch + cpu->scratch.stage);
  const struct halves spectra =
      halves ? (struct halves){*halves, 0, NULL}
             : (struct halves){{scratch + cpu->scratch.plane, 0, cells->count},
                               block_bytes(cpu),
                               (const int32_t *)cpu->simd[1].order + row};
  if (backward) {
    line->loops->from_halves(&spectra, &bundles);
    line_plan_run(line, bundles.values, scratch + cpu->scratch.spare, true, nothing);
    line->loops->to_rows(&bundles, cells);
  } else {
    line->loops->from_rows(cells, &bundles);
    line_plan_run(line, bundles.values, scratch + cpu->scratch.spare, false, nothing);
    line->loops->to_halves(&bundles, &spectra);
  }
}

static void across(const struct cpu_engine *cpu, char *scratch, int64_t first,
                   const struct run_of_lines *modes, struct run_of_lines ahead, bool backward) {
  const struct line_plan *line = &cpu->simd[1];
  const struct bundles bundles = line_plan_bundles(
      line, scratch + cpu->scratch.plane + first / cpu->batch[1] * block_bytes(cpu));
  if (backward) {
    line->loops->from_lines(modes, &bundles);
  }
  line_plan_run(line, bundles.values, scratch + cpu->scratch.spare, backward, ahead);
  if (!backward) {
    line->loops->to_lines(&bundles, modes);
  }
}

/* The last batch runs into the planes' padding, which gets zeros. */
static void columns(const struct cpu_engine *cpu, char *scratch, char *cells,
                    const struct run_of_lines *modes, struct run_of_lines ahead, bool backward) {
  const struct line_plan *line = &cpu->simd[0];
  const struct bundles bundles = line_plan_bundles(line, scratch + cpu->scratch.stage);
  if (backward) {
    line->loops->from_lines(modes, &bundles);
    line_plan_run(line, bundles.values, scratch + cpu->scratch.spare, true, ahead);
    line->loops->to_spread(&bundles, cells, cpu->piece_bytes);
  } else {
    line->loops->from_spread(cells, cpu->piece_bytes, &bundles);
    line_plan_run(line, bundles.values, scratch + cpu->scratch.spare, false, ahead);
    line->loops->to_lines(&bundles, modes);
  }
}

const struct cpu_transforms transforms_by_simd = {plan, start, NULL, rows, across, columns};
