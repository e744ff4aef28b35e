/* What a back end needs to know of a call. The CUDA module shares this, so it is all inline. */
#ifndef ENGINE_OPERANDS_H
#define ENGINE_OPERANDS_H

#include "engine/call.h"

#include <string.h>

/* The tables come first. A vector is NULL if the kernel does not use it. */
struct operands {
  int count, table_count;
  unsigned access[MOST_OPERANDS];
  const struct vector *vector[MOST_OPERANDS];
};

/* Without the vectors. */
static inline struct operands operands_of_kernel(const struct kernel *kernel) {
  const struct signature *signature = kernel->signature();
  struct operands operands = {0};
  for (int group = 0; group < MOST_CLAUSES; group++) {
    for (int i = 0; i < signature->groups[group].count; i++) {
      operands.table_count += (signature->groups[group].access & IS_TABLE) != 0;
      operands.access[operands.count++] = signature->groups[group].access;
    }
  }
  return operands;
}

static inline struct operands operands_of(const struct call *call) {
  struct operands operands = operands_of_kernel(call->kernel);
  memcpy(operands.vector, call->arguments, sizeof(void *) * (size_t)operands.count);
  return operands;
}

static inline int sum_count_of(const struct call *call) {
  return call->kernel->signature()->sum_count;
}

/* With each of its `count` operands at one of `places`. */
static inline struct bound_call bind_call(const struct call *call, int count, void *const *places,
                                          enum precision precision) {
  struct bound_call bound = {{0}};
  memcpy(bound.bytes, places, sizeof(void *) * (size_t)count);
  const double *scalars = (const double *)call->arguments + count;
  const size_t size = (size_t)real_bytes_of(precision);
  for (int i = 0; i < call->kernel->signature()->words - count; i++) {
    const float single = (float)scalars[i];
    memcpy(bound.bytes + sizeof(void *) * (size_t)count + size * (size_t)i,
           precision == PRECISION_SINGLE ? (const void *)&single : (const void *)&scalars[i], size);
  }
  return bound;
}

#endif
