#include "kernels/list.h"

#define DESCRIBE(name)                                                                             \
  const struct kernel name##_kernel = {#name, name##_number, (enum kernel_kind)name##_kind,        \
                                       name##_signature};
EVERY_KERNEL(DESCRIBE)

#define ADDRESS(name) &name##_kernel,
const struct kernel *const all_kernels[KERNEL_COUNT] = {EVERY_KERNEL(ADDRESS)};
