/* Any model, instrument and likelihood on a small grid, written out as dense matrices from the
 * definitions in docs/models.md. It shares no code with the library. */
#ifndef TESTS_DENSE_MODEL_H
#define TESTS_DENSE_MODEL_H

#include "tests/support.h"

/* The last stands for a caller's own: f = exp(sin s) - 1 + s^2 / 4. */
enum dense_kind { DENSE_LINEAR, DENSE_LOGNORMAL, DENSE_21CM, DENSE_RIPPLE };

struct dense_model {
  const struct sample *sample; /* for counts, its `sigma` is the exposure */
  enum dense_kind kind;
  bool has_counts;
  double mean;                            /* NaN if it is free */
  double redshift, steepness, brightness; /* z, a and T0 of the 21 cm model */

  /* Set by dense_model_build. The matrices have a row for each cell. */
  double variance;
  double *waves; /* an orthonormal eigenvector of S, F and B in each column */
  double *filter, *instrument;
};

void dense_model_build(struct dense_model *model);
void dense_model_free(struct dense_model *model);

/* The arrays that the rest return are the caller's to free. */

/* A Gaussian field of zero mean with these eigenvalues. */
double *dense_draw(const struct dense_model *model,
                   double (*eigenvalue)(const struct sample *sample, int64_t mode));

/* f(field), and B f(field). */
double *dense_signal(const struct dense_model *model, const double *field);
double *dense_observe(const struct dense_model *model, const double *field);

/* Without correlated noise, as is the next. */
double dense_chi2(const struct dense_model *model, const double *field);

/* The relative error; or if the exact field is flat, as where all counts are 0, the error over a
 * millionth of the prior's rms. */
double dense_distance(const struct dense_model *model, const double *field, const double *exact);

/* The minimum of chi2 downhill from a field, by Newton's method; NULL if there is none. */
double *dense_minimum(const struct dense_model *model, const double *start);

#endif
