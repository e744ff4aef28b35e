/* Small dense matrices. */
#ifndef OPT_CHOLESKY_H
#define OPT_CHOLESKY_H

#include <stdbool.h>

enum { MOST_ROWS = 32 };

struct matrix {
  double at[MOST_ROWS][MOST_ROWS];
};

/* Of the first `size` rows and columns. They must be symmetric. False unless they are positive
 * definite, by a margin. */
bool matrix_invert(const struct matrix *matrix, int size, struct matrix *inverse);

/* Likewise: sets the lower triangle of L, where L L' is the matrix. */
bool matrix_factorise(const struct matrix *matrix, int size, struct matrix *lower);

/* Replaces `x` by matrix^-1 x, and the matrix is lost. It does not pivot, which suits a matrix that
 * is positive definite once its rows and columns are scaled, or nearly. False unless x is finite.
 */
bool matrix_solve(struct matrix *matrix, int size, double *x);

struct matrix matrix_sum(const struct matrix *a, const struct matrix *b);

/* x' matrix x */
double matrix_quadratic(const struct matrix *matrix, int size, const double *x);

/* For any size, with rows `stride` apart. As matrix_factorise; `lower` may be the matrix. */
bool cholesky_factorise(const double *matrix, int size, int stride, double *lower);

/* x becomes (L L')^-1 x. */
void cholesky_solve(const double *lower, int size, int stride, double *x);

#endif
