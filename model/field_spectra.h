/* The spectra of several fields: each one's own, and their correlations, which are linear in log k
 * between the rows and held beyond them. */
#ifndef MODEL_FIELD_SPECTRA_H
#define MODEL_FIELD_SPECTRA_H

#include "model/spectrum.h"

enum { MOST_FIELDS = REC_MOST_FIELDS, MOST_SPECTRA = MOST_FIELDS * (MOST_FIELDS + 1) / 2 };

/* The place of (i, j), with i <= j, in the upper triangle row by row. */
static inline int place_in_triangle(int fields, int i, int j) {
  return i * fields - i * (i + 1) / 2 + j;
}

static inline int triangle_size(int fields) { return fields * (fields + 1) / 2; }

struct field_spectra {
  int fields; /* 0 for none */
  struct spectrum of_field[MOST_FIELDS];
  double *correlations; /* a triangle for each row */
  bool is_correlated;
};

/* As rec_set_cross_power_table. Replaces what was there, unless it fails. */
rec_status field_spectra_set(struct field_spectra *spectra, const char *label, int fields,
                             int64_t rows, const double *k, const double *power);
void field_spectra_free(struct field_spectra *spectra);

struct field_matrix {
  double at[MOST_FIELDS][MOST_FIELDS];
};

/* The lower triangle of L, where L L' is the matrix of correlations. */
void correlation_root(const struct field_spectra *spectra, double log_k, struct field_matrix *root);

#endif
