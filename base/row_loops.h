/* Plain loops over a run of numbers in the working precision. */
#ifndef BASE_ROW_LOOPS_H
#define BASE_ROW_LOOPS_H

#include "base/variants.h"

struct row_loops {
  int64_t real_bytes;

  /* One entry for both parts of each mode. */
  void (*repeat)(const void *table, int64_t count, void *out);

  /* From modes 0 to count / 2 to one entry for each part of all `count` modes. */
  void (*unfold)(const void *table, int64_t count, void *out);

  double (*dot)(const void *a, const void *b, int64_t count);
  void (*add_scaled)(double factor, const void *x, int64_t count, void *out);
  void (*from_doubles)(const double *doubles, int64_t count, void *out);
  void (*to_doubles)(const void *values, int64_t count, double *out);

  /* In place, by base/real_math.h. */
  void (*exps)(int64_t count, void *values);
  void (*logs)(int64_t count, void *values);
};

DECLARE_VARIANTS(row_loops)

#endif
