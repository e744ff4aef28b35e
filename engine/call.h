/* How the solver asks for work on the grid, without knowing the precision or the device. */
#ifndef ENGINE_CALL_H
#define ENGINE_CALL_H

#include "base/variants.h"
#include "model/models/list.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Numbers in the working precision; only kernels look inside. */
struct vector {
  void *values;
  int64_t length, element_bytes;
  bool on_device;
};

static inline char *element_of(const struct vector *vector, int64_t index) {
  return (char *)vector->values + index * vector->element_bytes;
}

/* `noise` is the variance, with 0 for an unobserved cell. `scales` is in single
 * precision always, since any values make a valid preconditioner. */
#define OPERANDS(X)                                                                                \
  X(source)                                                                                        \
  X(target)                                                                                        \
  X(noise)                                                                                         \
  X(residual)                                                                                      \
  X(direction)                                                                                     \
  X(solution)                                                                                      \
  X(mean_weights)                                                                                  \
  X(scales)                                                                                        \
  X(field) X(filtered) X(filtered_direction) X(filtered_pull) X(signal) X(derivative)

#define SCALARS(X)                                                                                 \
  X(step)                                                                                          \
  X(shift)                                                                                         \
  X(typical_noise)                                                                                 \
  X(pivot)                                                                                         \
  X(faint_noise)                                                                                   \
  X(zero_mode)                                                                                     \
  X(constant0)                                                                                     \
  X(constant1) X(constant2) X(constant3) X(slack) X(of_prior) X(of_ss) X(of_su) X(of_uu)

#define OPERAND_NAME(name) OPERAND_##name,
enum operand { OPERANDS(OPERAND_NAME) OPERAND_COUNT };
#undef OPERAND_NAME

#define USE(operand) (1U << OPERAND_##operand)

/* Among the writes: the kernel fills the transform's buffer, and so is given no value from it. */
#define LOADS (1U << OPERAND_COUNT)

/* X(name, operands read, operands written). A kernel is given no others, and must set every
 * element of one that it writes. The mathematics is in the *_kernels.h files. */
#define CELL_KERNELS(X)                                                                            \
  X(copy_in, USE(source), LOADS)                                                                   \
  X(copy_out, 0, USE(target))                                                                      \
  X(noise_level, USE(noise), 0)                                                                    \
  X(load_scales, USE(noise), LOADS)                                                                \
  X(build_fills, USE(noise), USE(scales))                                                          \
  X(spread, USE(source) | USE(noise), LOADS)                                                       \
  X(fill, USE(source) | USE(noise) | USE(scales), 0)                                               \
  X(gather, USE(target) | USE(noise) | USE(scales), USE(target))                                   \
  X(turn, USE(source) | USE(target) | USE(noise), USE(target))                                     \
  X(precondition_faint, USE(source) | USE(target) | USE(noise), USE(target))                       \
  X(load_direction, USE(direction) | USE(mean_weights) | USE(noise) | USE(residual),               \
    USE(direction) | LOADS)                                                                        \
  X(advance, ADVANCE_READS, USE(solution) | USE(residual))                                         \
  X(settle, ADVANCE_READS, USE(solution) | USE(residual))                                          \
  X(resume, USE(solution) | USE(noise), USE(direction))                                            \
  X(store_change, USE(noise) | USE(residual), USE(direction))                                      \
  X(load_misfit, USE(noise) | USE(residual) | USE(direction), USE(residual) | LOADS)               \
  X(load_pull, USE(source) | USE(field) | USE(direction), USE(field) | LOADS)                      \
  X(store_direction, 0, USE(direction))                                                            \
  X(damp, USE(scales), 0)                                                                          \
  X(gaussian_misfit, DATA | USE(target), USE(target))                                              \
  X(poisson_misfit, DATA | USE(target), USE(target))                                               \
  X(add_noise, USE(source) | USE(direction) | USE(noise), USE(residual))                           \
  X(accumulate, USE(source) | USE(direction) | USE(field) | USE(solution),                         \
    USE(target) | USE(solution))                                                                   \
  X(take_root, USE(source), USE(target))                                                           \
  X(noise_of_counts, USE(source) | USE(noise), USE(noise))                                         \
  X(newton_trial, COUNTS | USE(direction) | USE(solution), 0)                                      \
  X(newton_arrive, COUNTS | USE(direction) | USE(solution) | USE(target),                          \
    USE(field) | USE(target) | LOADS)                                                              \
  X(newton_system, COUNTS | USE(target), USE(noise) | USE(residual))                               \
  GAUSSIAN_KERNELS(X, tangent, PLAIN_READS | USE(derivative), PLAIN)                               \
  GAUSSIAN_KERNELS(X, filtered_tangent, FILTERED_READS | USE(derivative) | USE(signal), FILTERED)  \
  MODELS(MODEL_KERNELS, X)                                                                         \
  MODEL_KERNELS(X, given, "", GIVEN)

/* A model sees the field; that and the field through a filter; or values from the host. */
enum model_kind { PLAIN, FILTERED, GIVEN };
#define PLAIN_READS (USE(field) | USE(direction))
#define FILTERED_READS (PLAIN_READS | USE(filtered) | USE(filtered_direction))
#define GIVEN_READS (USE(signal) | USE(derivative) | USE(direction))
#define PULLS(kind) (USE(target) | USE(scales) | ((kind) == FILTERED ? USE(filtered_pull) : 0))
#define DATA (USE(residual) | USE(noise))
#define COUNTS (USE(source) | USE(signal) | USE(field))

/* A model's kernels, in order from its first. */
enum { FOR_SIGNAL, FOR_GAUSSIAN, FOR_GAUSSIAN_BACK, FOR_POISSON, FOR_POISSON_BACK, FOR_SLOPES };

#define GAUSSIAN_KERNELS(X, model, reads, kind)                                                    \
  X(model##_signal, reads, USE(target))                                                            \
  X(model##_gaussian, (reads) | DATA, PULLS(kind))                                                 \
  X(model##_gaussian_back, (reads) | DATA | USE(target), PULLS(kind))

#define MODEL_KERNELS(X, model, name, kind)                                                        \
  GAUSSIAN_KERNELS(X, model, kind##_READS, kind)                                                   \
  X(model##_poisson, kind##_READS | DATA, PULLS(kind))                                             \
  X(model##_poisson_back, kind##_READS | DATA | USE(target), PULLS(kind))                          \
  X(model##_slopes, kind##_READS, USE(derivative) | ((kind) == FILTERED ? USE(signal) : 0))

#define ADVANCE_READS                                                                              \
  (USE(noise) | USE(direction) | USE(solution) | USE(residual) | USE(mean_weights))

#define MODE_KERNELS(X)                                                                            \
  X(multiply, 0, 0)                                                                                \
  X(covariance, 0, 0)                                                                              \
  X(inverse_covariance, 0, 0)                                                                      \
  X(gain, 0, 0)                                                                                    \
  X(colour, USE(source) | USE(solution), 0)                                                        \
  X(whiten, 0, USE(target))                                                                        \
  X(gradient, USE(solution), USE(target))                                                          \
  X(keep_modes, 0, USE(target))                                                                    \
  X(keep_table, 0, USE(target))                                                                    \
  X(colour_filtered, USE(source), 0)                                                               \
  X(pull_filtered, USE(target), USE(target))                                                       \
  X(balance_in, USE(source), 0)                                                                    \
  X(balance_out, 0, USE(target))

#define ALL_KERNELS(X) CELL_KERNELS(X) MODE_KERNELS(X)

#define KERNEL_NAME(name, reads, writes) KERNEL_##name,
enum kernel { ALL_KERNELS(KERNEL_NAME) KERNEL_COUNT };
#undef KERNEL_NAME

enum kernel_kind { CELL_KERNEL, MODE_KERNEL };

struct signature {
  const char *name;
  enum kernel_kind kind;
  unsigned reads, writes;
};

static inline const struct signature *signature_of(enum kernel kernel) {
#define OF_CELL(name, reads, writes) {#name, CELL_KERNEL, reads, writes},
#define OF_MODE(name, reads, writes) {#name, MODE_KERNEL, reads, writes},
  static const struct signature signatures[] = {CELL_KERNELS(OF_CELL) MODE_KERNELS(OF_MODE)};
  return &signatures[kernel];
}

static inline bool uses_operand(enum kernel kernel, int operand) {
  return (signature_of(kernel)->reads | signature_of(kernel)->writes) >> operand & 1;
}

#define VECTOR_MEMBER(name) const struct vector *name;
#define SCALAR_MEMBER(name) double name;

struct call {
  enum kernel kernel;
  union {
    struct {
      OPERANDS(VECTOR_MEMBER)
    };
    const struct vector *operand[OPERAND_COUNT];
  };
  const struct vector *response, *root; /* tables over modes; `root` may be NULL */
  SCALARS(SCALAR_MEMBER)
};

/* A call as its kernel sees it: the operands start at the cell or mode that it knows as 0. */
struct bound_call {
  void *operand[OPERAND_COUNT];
  SCALARS(SCALAR_MEMBER)
  int64_t zero_index; /* of the real part of k = 0; negative if it lies before the start */
};

/* To the whole of each vector. */
static inline struct bound_call bind_call(const struct call *call) {
#define COPY_SCALAR(name) call->name,
  struct bound_call bound = {{NULL}, SCALARS(COPY_SCALAR) 0};
  for (int i = 0; i < OPERAND_COUNT; i++) {
    bound.operand[i] = uses_operand(call->kernel, i) ? call->operand[i]->values : NULL;
  }
  return bound;
}

enum { KERNEL_SUMS = 6, MOST_TABLES_READ = 3 };

/* Accumulated in double, in an order that does not depend on the number of threads. */
struct sums {
  double of[KERNEL_SUMS];
};

#endif
