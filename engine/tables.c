#include "engine/tables.h"

#include "base/real_math.h"

enum { ENTRIES_WORTH_A_THREAD = 1024 };

static int64_t extent_of(const struct engine *engine, bool is_whole, int axis) {
  return is_whole && axis != 2 ? engine->grid->n[axis] : table_extent(engine, axis);
}

static void locate(const struct engine *engine, bool is_whole, int64_t entry, int64_t *mode) {
  for (int i = 0; i < 3; i++) {
    const int axis = engine->table_axes[i];
    mode[axis] = entry % extent_of(engine, is_whole, axis);
    entry /= extent_of(engine, is_whole, axis);
  }
  mode[2] += engine->first_line;
}

static int64_t first_along(const struct engine *engine, int axis) {
  return axis == 2 ? engine->first_line : 0;
}

static void step_mode(const struct engine *engine, bool is_whole, int64_t *mode) {
  for (int i = 0; i < 3; i++) {
    const int axis = engine->table_axes[i];
    if (++mode[axis] < first_along(engine, axis) + extent_of(engine, is_whole, axis)) {
      return;
    }
    mode[axis] = first_along(engine, axis);
  }
}

void table_mode(const struct engine *engine, int64_t entry, int64_t *mode) {
  locate(engine, false, entry, mode);
}

void table_next_mode(const struct engine *engine, int64_t *mode) { step_mode(engine, false, mode); }

void vector_mode(const struct engine *engine, int64_t place, int64_t *mode) {
  locate(engine, true, place, mode);
}

void vector_next_mode(const struct engine *engine, int64_t *mode) { step_mode(engine, true, mode); }

/* A run of modes along an axis of n cells, given the k^2 and the copies that the others bring. */
static void add_axis(int n, int first, int count, double fundamental, bool is_folded,
                     double k_squared, double copies, double *restrict k_squared_out,
                     double *restrict copies_out) {
  const double paired = is_folded ? 2 * copies : copies;
  for (int j = 0; j < count; j++) {
    const int mode = first + j;
    const double k = fundamental * (2 * mode > n ? n - mode : mode);
    k_squared_out[j] = k_squared + k * k;
    copies_out[j] = paired;
  }
  if (first == 0) {
    copies_out[0] = copies;
  }
  if (n % 2 == 0 && n / 2 >= first && n / 2 < first + count) {
    copies_out[n / 2 - first] = copies;
  }
}

void describe_strip(const struct engine *engine, bool is_whole, int64_t first, int64_t count,
                    struct strip *strip) {
  const struct grid *grid = engine->grid;
  const double fundamental[] = {grid_fundamental(grid, 0), grid_fundamental(grid, 1),
                                grid_fundamental(grid, 2)};
  const int fastest = engine->table_axes[0];
  const int64_t end_of_run = first_along(engine, fastest) + extent_of(engine, is_whole, fastest);
  int64_t mode[3];
  locate(engine, is_whole, first, mode);
  strip->first = first;
  strip->count = count;
  for (int64_t at = 0; at < count;) {
    const int64_t run = least(count - at, end_of_run - mode[fastest]);
    double *k_squared = strip->k_squared + at;
    double *copies = strip->copies + at;
    *k_squared = 0;
    *copies = 1;
    for (int i = 2; i >= 0; i--) {
      const int axis = engine->table_axes[i];
      const bool is_folded = axis == 2 || !(is_whole || engine->settings.whole_tables);
      add_axis((int)grid->n[axis], (int)mode[axis], i == 0 ? (int)run : 1, fundamental[axis],
               is_folded, *k_squared, *copies, k_squared, copies);
    }
    at += run;
    mode[fastest] += run - 1;
    step_mode(engine, is_whole, mode);
  }
}

void strip_log_k(const struct engine *engine, const struct strip *strip, double *log_k) {
  memcpy(log_k, strip->k_squared, sizeof(double) * (size_t)strip->count);
  log_k[0] = log_k[0] > 0 ? log_k[0] : engine->grid->k_min * engine->grid->k_min;
  row_loops_for(PRECISION_DOUBLE, engine->settings.instructions)->logs(strip->count, log_k);
  for (int64_t j = 0; j < strip->count; j++) {
    log_k[j] /= 2;
  }
}

/* As 2 sin^2 of half the phase, which a rotation carries along each run. */
void strip_laplacian(const struct engine *engine, const struct strip *strip, double *laplacian) {
  const int64_t *n = engine->grid->n;
  const int fastest = engine->table_axes[0];
  const int64_t end_of_run = first_along(engine, fastest) + table_extent(engine, fastest);
  const struct phasor turn = real_turn(0.5 / (double)n[fastest]);
  for (int64_t at = 0; at < strip->count;) {
    int64_t mode[3] = {0};
    table_mode(engine, strip->first + at, mode);
    struct phasor half[3];
    double across = 0;
    for (int axis = 0; axis < 3; axis++) {
      half[axis] = real_turn(0.5 * (double)mode[axis] / (double)n[axis]);
      across += axis == fastest ? 0 : 2 * half[axis].sine * half[axis].sine;
    }
    struct phasor along = half[fastest];
    for (const int64_t end = least(strip->count, at + end_of_run - mode[fastest]); at < end; at++) {
      laplacian[at] = across + 2 * along.sine * along.sine;
      along = (struct phasor){along.cosine * turn.cosine - along.sine * turn.sine,
                              along.sine * turn.cosine + along.cosine * turn.sine};
    }
  }
}

void wave_vector(const struct grid *grid, const int64_t *mode, double *k) {
  k[0] = k[1] = k[2] = 0;
  for (int i = 0; i < 3; i++) {
    if (grid->axis[i] >= 0) {
      k[grid->axis[i]] = grid_fundamental(grid, i) *
                         (double)(2 * mode[i] > grid->n[i] ? mode[i] - grid->n[i] : mode[i]);
    }
  }
}

void describe_waves(const struct engine *engine, const struct strip *strip,
                    struct strip_waves *waves) {
  const struct grid *grid = engine->grid;
  const int fastest = engine->table_axes[0];
  const int64_t end_of_run = first_along(engine, fastest) + table_extent(engine, fastest);
  memset(waves, 0, sizeof *waves);
  for (int64_t at = 0, run = 0; at < strip->count; at += run) {
    int64_t mode[3] = {0};
    table_mode(engine, strip->first + at, mode);
    run = least(strip->count - at, end_of_run - mode[fastest]);
    for (int axis = 0; axis < 3; axis++) {
      const double fundamental = grid_fundamental(grid, axis);
      const int n = (int)grid->n[axis];
      for (int j = 0; j < run && grid->axis[axis] >= 0; j++) {
        const int m = (int)mode[axis] + (axis == fastest ? j : 0);
        const double k = fundamental * (2 * m > n ? m - n : m);
        waves->k[grid->axis[axis]][at + j] = k;
        waves->odd[grid->axis[axis]][at + j] = 2 * m == n ? 0 : k;
      }
    }
  }
}

struct job {
  const struct workspace *workspace;
  strip_function function;
  const void *context;
  int64_t first; /* of the block */
};

static void table_task(const void *context, __attribute__((unused)) char *scratch, int64_t first,
                       int64_t end, double *sums) {
  const struct job *job = context;
  for (int64_t at = first; at < end; at += STRIP_ENTRIES) {
    struct strip strip;
    describe_strip(&job->workspace->engine, false, job->first + at, least(STRIP_ENTRIES, end - at),
                   &strip);
    double *values[MOST_TABLES];
    for (int table = 0; table < MOST_TABLES; table++) {
      values[table] = (double *)job->workspace->blocks[table] + at;
    }
    job->function(job->context, &strip, values, sums);
  }
}

void tabulate_block(struct workspace *workspace, strip_function function, const void *context,
                    int64_t first, int64_t count, double *sums, int sum_count) {
  double part[TEAM_MOST_SUMS];
  team_run(&workspace->engine.team, table_task, &(struct job){workspace, function, context, first},
           count, ENTRIES_WORTH_A_THREAD, part, sum_count);
  for (int i = 0; i < sum_count; i++) {
    sums[i] += part[i];
  }
}

void store_block(struct workspace *workspace, const struct vector *const *tables, int64_t first,
                 int64_t count) {
  for (int table = 0; table < MOST_TABLES; table++) {
    if (tables[table]) {
      engine_write(&workspace->engine, tables[table], first, count, workspace->blocks[table]);
    }
  }
}

static void fill_tables(struct workspace *workspace, strip_function function, const void *context,
                        const struct vector *const *sources, const struct vector *const *tables,
                        double *sums, int sum_count) {
  for (int64_t first = 0; first < tables[0]->length; first += REC_BLOCK_CELLS) {
    const int64_t count = least(REC_BLOCK_CELLS, tables[0]->length - first);
    for (int i = 0; sources && i < MOST_TABLES && sources[i]; i++) {
      (void)engine_read(&workspace->engine, sources[i], first, count, workspace->blocks[i]);
    }
    tabulate_block(workspace, function, context, first, count, sums, sum_count);
    store_block(workspace, tables, first, count);
  }
  engine_reduce(&workspace->engine, sums, sum_count, sum_count);
}

void tabulate_strips(struct workspace *workspace, strip_function function, const void *context,
                     const struct vector *const *tables, double *sums, int sum_count) {
  fill_tables(workspace, function, context, NULL, tables, sums, sum_count);
}

void tabulate_from(struct workspace *workspace, strip_function function, const void *context,
                   const struct vector *const *sources, const struct vector *table, double *sums,
                   int sum_count) {
  fill_tables(workspace, function, context, sources, (const struct vector *[MOST_TABLES]){table},
              sums, sum_count);
}

struct by_entries {
  const struct engine *engine;
  const struct tabulation *tabulation;
};

static void each_entry(const void *context, const struct strip *strip, double *const *values,
                       double *sums) {
  const struct by_entries *job = context;
  struct table_entry entry;
  table_mode(job->engine, strip->first, entry.mode);
  for (int64_t j = 0; j < strip->count; j++, table_next_mode(job->engine, entry.mode)) {
    double own[MOST_TABLES] = {0};
    entry.copies = strip->copies[j];
    job->tabulation->function(job->tabulation->context, &entry, own, sums);
    for (int table = 0; table < MOST_TABLES; table++) {
      values[table][j] = own[table];
    }
  }
}

void tabulate(struct workspace *workspace, const struct tabulation *tabulation, double *sums,
              int sum_count) {
  tabulate_strips(workspace, each_entry, &(struct by_entries){&workspace->engine, tabulation},
                  tabulation->tables, sums, sum_count);
}
