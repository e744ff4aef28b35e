/* Fills tables over modes. */
#ifndef ENGINE_TABLES_H
#define ENGINE_TABLES_H

#include "engine/workspace.h"

enum { MOST_TABLES = WORKSPACE_BLOCKS - 1 };

struct table_entry {
  int64_t mode[3]; /* along each of the grid's n[3]; above n / 2 only in a whole table */
  double copies;   /* how many modes of the full spectrum share the entry */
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

/* ---- The same in strips, for vector code ---- */

enum { STRIP_ENTRIES = 256 };

/* Consecutive entries of a table, or modes of a vector, which lie as a whole table's entries do. */
struct strip {
  int64_t first, count;
  double k_squared[STRIP_ENTRIES], copies[STRIP_ENTRIES];
};

void describe_strip(const struct engine *engine, bool is_whole, int64_t first, int64_t count,
                    struct strip *strip);

/* ln |k| of each, with k_min in place of k = 0. */
void strip_log_k(const struct engine *engine, const struct strip *strip, double *log_k);

/* The lattice Laplacian at each entry of a table: the sum over the axes of 1 - cos(k h). */
void strip_laplacian(const struct engine *engine, const struct strip *strip, double *laplacian);

/* Writes values[table][0 to count - 1]. */
typedef void (*strip_function)(const void *context, const struct strip *strip,
                               double *const *values, double *sums);

/* As `tabulate`, for MOST_TABLES tables. */
void tabulate_strips(struct workspace *workspace, strip_function function, const void *context,
                     const struct vector *const *tables, double *sums, int sum_count);

/* The same for one table that follows from others. The function finds the entries of each source
 * that is not NULL in its `values`, and leaves the new ones in the first. */
void tabulate_from(struct workspace *workspace, strip_function function, const void *context,
                   const struct vector *const *sources, const struct vector *table, double *sums,
                   int sum_count);

/* Leaves the `count` entries from `first` of each table in the workspace's block of its number, and
 * adds to this rank's sums. The last block is left alone. */
void tabulate_block(struct workspace *workspace, strip_function function, const void *context,
                    int64_t first, int64_t count, double *sums, int sum_count);

/* Stores that block in those of the MOST_TABLES tables that are not NULL. */
void store_block(struct workspace *workspace, const struct vector *const *tables, int64_t first,
                 int64_t count);

/* Steps to the mode of a table's next entry. */
void table_next_mode(const struct engine *engine, int64_t *mode);

void table_mode(const struct engine *engine, int64_t entry, int64_t *mode);

/* The same for a vector of modes, whose elements 2 `place` and 2 `place` + 1 belong to one. */
void vector_mode(const struct engine *engine, int64_t place, int64_t *mode);
void vector_next_mode(const struct engine *engine, int64_t *mode);

/* Along the user's axes. A Nyquist mode counts as positive. */
void wave_vector(const struct grid *grid, const int64_t *mode, double *k);

/* That of each entry of a strip of a table, and for odd powers the same with 0 at a Nyquist mode.
 */
struct strip_waves {
  double k[3][STRIP_ENTRIES], odd[3][STRIP_ENTRIES];
};

void describe_waves(const struct engine *engine, const struct strip *strip,
                    struct strip_waves *waves);

#endif
