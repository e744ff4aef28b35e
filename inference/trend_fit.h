/* The trend under a flat prior, by generalised least squares, as in universal kriging. With F the
 * terms, the coefficients are (F' K^-1 F)^-1 F' K^-1 d, and that inverse is their covariance. */
#ifndef INFERENCE_TREND_FIT_H
#define INFERENCE_TREND_FIT_H

#include "inference/inner_solve.h"
#include "model/simulate.h"

struct trend_fit {
  struct vector *data; /* a copy, since each solve destroys them */
  bool is_optional;    /* so that it is dropped if the data cannot fix it */
  double significance; /* the chi2 that the trend has saved */
};

void trend_fit_plan(struct trend_fit *fit, struct workspace *workspace);

/* For a prepared posterior: sets the coefficients of the problem's trend, if it has one, at a solve
 * for each. They are found to about `accuracy` times their errors. The data are lost. */
rec_status trend_fit_run(struct trend_fit *fit, struct minimiser *minimiser,
                         struct posterior *posterior, struct trend *trend, double accuracy);

/* Whether chance could hardly have given it. */
bool trend_is_significant(const struct trend_fit *fit, int terms);

/* Adds a draw of the trend's error to made-up data, and to their field. */
void trend_add_error(const struct posterior *posterior, struct draw draw,
                     const struct vector *field, double field_per_datum);

#endif
