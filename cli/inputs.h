/* Every dataset and table of points that a job has opened, in that order. */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "io/tables/rows.h"

enum {

  MOST_LAYERS = REC_MOST_FIELDS,
  /* Each set's three grids, two tables and PSF; the truth, a start and the spectrum. */
  MOST_INPUTS = REC_MOST_SETS * (3 * MOST_LAYERS + 3) + MOST_LAYERS + 2,
  MOST_TABLES = REC_MOST_SETS * 3
};

struct inputs {
  int count;
  struct input {
    struct dataset dataset;
    bool is_grid; /* which the solver reads, and each process only its own part of */
  } each[MOST_INPUTS];
  int table_count;
  struct row_table *tables[MOST_TABLES];
};

/* Zeroed, to be opened. */
struct dataset *inputs_add(struct inputs *inputs, bool is_grid);

rec_status inputs_open_table(struct inputs *inputs, const char *text, struct row_table **table);

/* Closes and forgets all datasets but the first `count`. */
void inputs_keep(struct inputs *inputs, int count);
void inputs_close(struct inputs *inputs);

/* The name of the input that is this very file, or NULL. */
const char *input_at(const struct inputs *inputs, const char *path);

/* What reading the grids and the points may hold. */
int64_t inputs_reading_bytes(const struct inputs *inputs);

/* Adds up what each process has counted. All call it together, once. */
void inputs_sum_gaps(struct inputs *inputs);

/* What was assumed in reading them, on stderr. */
void inputs_print_notes(const struct inputs *inputs);

#endif
