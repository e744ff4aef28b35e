/* The CPU engine's layout, memory and plans. */
#include "engine/cpu/cpu_passes.h"
#include "engine/cpu/slabs.h"

enum { CACHE_LINE = 64, TILE_BYTES = 128, CELLS_WORTH_A_THREAD = 8192 };

/* A stride that is an odd multiple of `unit` visits every set of the cache. */
static int64_t odd_multiple(int64_t bytes, int64_t unit) {
  return (divide_up(bytes, unit) | 1) * unit;
}

static void reserve_scratch(struct cpu_engine *cpu, struct team *team) {
  const int64_t *n = cpu->grid->n;

  const struct bundle_loops *bundles = team->loops->bundles;
  const int64_t longest = greatest(greatest(n[0], n[1]), n[2]);
  cpu->scratch.strip = team_reserve(team, least(cpu->strip, n[0] * n[1]) * cpu->row_bytes);
  cpu->scratch.bundles = team_reserve(team, (longest + bundles->lanes) * bundles->bundle_bytes);
  cpu->scratch.spare = team_reserve(
      team, greatest(greatest(lines_spare_bytes(&cpu->lines[0]), lines_spare_bytes(&cpu->lines[1])),
                     lines_spare_bytes(&cpu->lines[2])));
  cpu->scratch.plane =
      team_reserve(team, n[1] > 1 ? divide_up(cpu->half, bundles->lanes) * cpu->across_bytes : 0);
  const int64_t uncut_bytes =
      n[1] > 1 ? n[1] * bundles->bundle_bytes : cpu->strip * cpu->plane_bytes;
  cpu->scratch.uncut = team_reserve(team, cpu->communicator ? uncut_bytes : 0);
  cpu->scratch.tile = team_reserve(team, cpu->tile_columns * cpu->column_bytes);
  for (int i = 0; i < MOST_TABLES_READ; i++) {
    cpu->scratch.tables[i] = team_reserve(team, cpu->column_bytes);
  }
}

static void start(struct engine *engine) {
  struct cpu_engine *cpu = &engine->cpu;
  const int64_t *n = cpu->grid->n;
  char *scratch = cpu->team->scratch;
  for (int i = 0; i < 3; i++) {
    if (!lines_plan(&cpu->lines[i], scratch + cpu->scratch.bundles, scratch + cpu->scratch.spare)) {
      keep_failure(&engine->failure, REC_SYSTEM_FAILURE,
                   "FFTW cannot plan transforms of length %lld; link the standard FFTW 3 library",
                   (long long)n[i]);
    }
  }
  if (cpu->communicator) {
    slabs_connect(engine);
  }
}

static void stop(struct engine *engine) {
  slabs_disconnect(engine);
  for (int i = 0; i < 3; i++) {
    lines_destroy(&engine->cpu.lines[i]);
  }
}

static void dots(struct engine *engine, int left_count, struct vector *const *left, int right_count,
                 struct vector *const *right, double *products) {
  algebra_dots(&engine->cpu.algebra, left_count, left, right_count, right, products);
}

static void combine(struct engine *engine, struct vector *out, int count, const double *factors,
                    struct vector *const *terms) {
  algebra_combine(&engine->cpu.algebra, out, count, factors, terms);
}

void cpu_engine_plan(struct engine *engine, struct arena *arena) {
  static const struct engine_operations operations = {
      start, stop, pass_over_planes, pass_over_columns, dots, .combine = combine};
  const int64_t *n = engine->grid->n;
  struct team *team = &engine->team;
  struct cpu_engine *cpu = &engine->cpu;
  engine->operations = &operations;
  for (int i = 0; i < 3; i++) {
    engine->table_axes[i] = i;
  }
  *cpu = (struct cpu_engine){engine->grid, team, .complex_bytes = 2 * team->loops->real_bytes};
  cpu->whole_tables = engine->settings.whole_tables;
  algebra_init(&cpu->algebra, team);
  cpu->communicator = engine->settings.communicator;
  cpu->strip = 2 * team->loops->bundles->lanes;
  cpu->row_bytes = n[2] * team->loops->real_bytes;
  cpu->row_grain = round_up(divide_up(CELLS_WORTH_A_THREAD, n[2]), n[1] > 1 ? n[1] : cpu->strip);

  cpu->half = n[2] / 2 + 1;
  cpu->columns = cpu->half * n[1];
  cpu->tile_columns = TILE_BYTES / cpu->complex_bytes;
  const int64_t overhang = n[1] > 1 ? CACHE_LINE : 0; /* of the last line's last vector */
  cpu->plane_bytes = odd_multiple(cpu->columns * cpu->complex_bytes + overhang, TILE_BYTES);
  cpu->across_bytes = (n[1] + team->loops->bundles->lanes) * team->loops->bundles->bundle_bytes;
  cpu->column_bytes = odd_multiple(n[0] * cpu->complex_bytes, CACHE_LINE);
  for (int i = 0; i < 3; i++) {
    lines_request(&cpu->lines[i], team->loops, n[i], team->threads, arena);
  }
  reserve_scratch(cpu, team);

  const int64_t ranks = cpu->communicator ? cpu->communicator->ranks : 1;
  cpu->first_line = engine->first_line;
  cpu->own_columns = engine->lines * n[1];
  cpu->piece_columns = divide_up(cpu->half, ranks) * n[1];
  cpu->piece_bytes = odd_multiple(cpu->piece_columns * cpu->complex_bytes + overhang, TILE_BYTES);
  cpu->block_bytes = divide_up(n[0], ranks) * cpu->piece_bytes;
  arena_request(arena, "transform buffer", ranks * cpu->block_bytes, &cpu->buffer);
  if (ranks > 1) {
    arena_request(arena, "transpose", ranks * cpu->block_bytes, &cpu->exchange);
  }
}
