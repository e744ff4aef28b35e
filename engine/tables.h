/* Fills tables over modes. */
#ifndef ENGINE_TABLES_H
#define ENGINE_TABLES_H

#include "engine/workspace.h"

enum { MOST_TABLES = WORKSPACE_BLOCKS - 1 };

struct table_entry {
  int64_t index;   /* in its block */
  int64_t mode[3]; /* along each of the grid's n[3]; above n / 2 only in a whole table */
  double copies;   /* how many modes of the full spectrum share the entry */
  int64_t *hint;   /* 0 at first, then whatever the function left there for the last entry */
};

/* Writes one value for each table, and may add to `sums`. Called from several threads. */
typedef void (*table_function)(const void *context, const struct table_entry *entry, double *values,
                               double *sums);

struct tabulation {
  table_function function;
  const void *context;
  const struct vector *tables[MOST_TABLES]; /* after the first, NULL if not wanted */
};

/* `sums` must start as zeros. Uses the workspace's blocks. */
void tabulate(struct workspace *workspace, const struct tabulation *tabulation, double *sums,
              int sum_count);

/* The same for the `count` entries from `first`, which must fit a block; it adds to this rank's
 * sums. Each table's values stay in the workspace's block of its number, and the last block is left
 * alone. */
void tabulate_block(struct workspace *workspace, const struct tabulation *tabulation, int64_t first,
                    int64_t count, double *sums, int sum_count);

void table_mode(const struct engine *engine, int64_t entry, int64_t *mode);

/* Along the user's axes. A Nyquist mode counts as positive. */
void wave_vector(const struct grid *grid, const int64_t *mode, double *k);

#endif
