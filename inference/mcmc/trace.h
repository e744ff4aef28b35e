/* A table with a row for each sample: its chain, its number there, chi2, the unknowns, the longest
 * wave along each axis, and some cells. The chains take turns, so row i is of chain i mod C. */
#ifndef INFERENCE_MCMC_TRACE_H
#define INFERENCE_MCMC_TRACE_H

#include "inference/mcmc/mixing.h"
#include "inference/mcmc/potential.h"

enum { WATCHED_WAVES = 6, WATCHED_CELLS = 16 };
enum { COLUMN_CHAIN, COLUMN_DRAW, COLUMN_CHI2, FIRST_UNKNOWN };
enum { MOST_TRACE_COLUMNS = FIRST_UNKNOWN + MOST_UNKNOWNS + WATCHED_WAVES + WATCHED_CELLS };

struct trace {
  const struct potential *potential;
  int chains;
  int first_wave, first_cell, columns;
  int64_t rows, most_rows;
  double *values; /* column by column */
  void *scratch;
  int64_t wave_places[WATCHED_WAVES]; /* in this rank's modes; or -1 */
};

void trace_plan(struct trace *trace, const struct potential *potential, int64_t most_rows);

/* After potential_begin. */
void trace_begin(struct trace *trace, int chains);

/* Of the potential's last evaluation, and the fields that it showed. */
void trace_add(struct trace *trace, const double *t, const struct vector *fields);

static inline double *trace_column(const struct trace *trace, int column) {
  return trace->values + column * trace->most_rows;
}

struct phrase trace_name(const struct trace *trace, int column);

struct scatter {
  double mean, variance;
};

/* Of the rows from `first` to before `end`. */
struct scatter trace_scatter(const struct trace *trace, int column, int64_t first, int64_t end);

struct worst_mixing {
  struct mixing mixing;
  int slowest; /* the column with the fewest effective samples */
};

/* Of the columns from `first` to before `end`, from a row of the first chain on. */
struct worst_mixing trace_mixing(const struct trace *trace, int first, int end, int64_t first_row);

void trace_snapshot(struct trace *trace, const struct snapshot *snapshot);

#endif
