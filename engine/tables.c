#include "engine/tables.h"

enum { ENTRIES_WORTH_A_THREAD = 1024 };

struct job {
  const struct workspace *workspace;
  const struct tabulation *tabulation;
  int64_t first; /* of the block */
};

static void next_entry(const struct engine *engine, int64_t *mode) {
  const int *axes = engine->table_axes;
  for (int i = 0; i < 3 && ++mode[axes[i]] == table_extent(engine, axes[i]) +
                                                  (axes[i] == 2 ? engine->first_line : 0);
       i++) {
    mode[axes[i]] = 0;
  }
}

static double count_copies(const struct engine *engine, const int64_t *mode) {
  double copies = 1;
  for (int axis = engine->settings.whole_tables ? 2 : 0; axis < 3; axis++) {
    copies *= mode[axis] == 0 || 2 * mode[axis] == engine->grid->n[axis] ? 1 : 2;
  }
  return copies;
}

void table_mode(const struct engine *engine, int64_t entry, int64_t *mode) {
  for (int i = 0; i < 3; i++) {
    const int axis = engine->table_axes[i];
    mode[axis] = entry % table_extent(engine, axis);
    entry /= table_extent(engine, axis);
  }
  mode[2] += engine->first_line;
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

static void table_task(const void *context, __attribute__((unused)) char *scratch, int64_t first,
                       int64_t end, double *sums) {
  const struct job *job = context;
  const struct engine *engine = &job->workspace->engine;
  int64_t hint = 0;
  struct table_entry entry = {.hint = &hint};
  table_mode(engine, job->first + first, entry.mode);
  for (int64_t at = first; at < end; at++, next_entry(engine, entry.mode)) {
    double values[MOST_TABLES] = {0};
    entry.index = at;
    entry.copies = count_copies(engine, entry.mode);
    job->tabulation->function(job->tabulation->context, &entry, values, sums);
    for (int table = 0; table < MOST_TABLES; table++) {
      if (job->tabulation->tables[table]) {
        ((double *)job->workspace->blocks[table])[at] = values[table];
      }
    }
  }
}

void tabulate_block(struct workspace *workspace, const struct tabulation *tabulation, int64_t first,
                    int64_t count, double *sums, int sum_count) {
  double part[TEAM_MOST_SUMS];
  team_run(&workspace->engine.team, table_task, &(struct job){workspace, tabulation, first}, count,
           ENTRIES_WORTH_A_THREAD, part, sum_count);
  for (int i = 0; i < sum_count; i++) {
    sums[i] += part[i];
  }
  for (int table = 0; table < MOST_TABLES; table++) {
    if (tabulation->tables[table]) {
      engine_write(&workspace->engine, tabulation->tables[table], first, count,
                   workspace->blocks[table]);
    }
  }
}

void tabulate(struct workspace *workspace, const struct tabulation *tabulation, double *sums,
              int sum_count) {
  const int64_t length = tabulation->tables[0]->length;
  for (int64_t first = 0; first < length; first += REC_BLOCK_CELLS) {
    tabulate_block(workspace, tabulation, first, least(REC_BLOCK_CELLS, length - first), sums,
                   sum_count);
  }
  engine_reduce(&workspace->engine, sums, sum_count, sum_count);
}
