#include "base/row_loops.h"

#include "base/real_math.h"

static void repeat(const void *restrict table, int64_t count, void *restrict out) {
  for (int64_t j = 0; j < count; j++) {
    ((real *)out)[2 * j] = ((real *)out)[2 * j + 1] = ((const real *)table)[j];
  }
}

static void unfold(const void *restrict table, int64_t count, void *restrict out) {
  const int64_t kept = count / 2 + 1;
  repeat(table, kept, out);
  for (int64_t j = kept; j < count; j++) {
    ((real *)out)[2 * j] = ((real *)out)[2 * j + 1] = ((const real *)table)[count - j];
  }
}

static double dot(const void *a, const void *b, int64_t count) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int64_t j = 0; j < count; j++) {
    sum += product(((const real *)a)[j], ((const real *)b)[j]);
  }
  return sum;
}

static void add_scaled(double factor, const void *restrict x, int64_t count, void *restrict out) {
  for (int64_t j = 0; j < count; j++) {
    ((real *)out)[j] += (real)factor * ((const real *)x)[j];
  }
}

static void from_doubles(const double *restrict doubles, int64_t count, void *restrict out) {
  for (int64_t j = 0; j < count; j++) {
    ((real *)out)[j] = (real)doubles[j];
  }
}

static void to_doubles(const void *restrict values, int64_t count, double *restrict out) {
  for (int64_t j = 0; j < count; j++) {
    out[j] = ((const real *)values)[j];
  }
}

static void exps(int64_t count, void *values) {
  for (int64_t j = 0; j < count; j++) {
    ((real *)values)[j] = real_exp(((real *)values)[j]);
  }
}

static void logs(int64_t count, void *values) {
  for (int64_t j = 0; j < count; j++) {
    ((real *)values)[j] = real_log(((real *)values)[j]);
  }
}

const struct row_loops THIS_VARIANT(row_loops) = {sizeof(real), repeat,     unfold, dot, add_scaled,
                                                  from_doubles, to_doubles, exps,   logs};
