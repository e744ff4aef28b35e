/* A kernel as the CPU runs it: a vector loop over a stretch of cells, or of the parts of modes. */
#ifndef ENGINE_CPU_LOOP_H
#define ENGINE_CPU_LOOP_H

#include "engine/call.h"

struct stretch {
  int64_t first, count; /* in the call's vectors */
  void *values;         /* the transform's, which the kernel replaces */

  /* For a mode kernel */
  const void *tables[MOST_TABLES_READ]; /* with an entry for each of the values */
  double scale_in, scale_out;           /* on the values, before and after */
  int64_t zero_index;                   /* of the real part of k = 0; negative on other ranks */

  /* For a wave kernel, whose stretch is one column along the first axis */
  int mode[3], side[3];
};

typedef void (*kernel_loop)(const struct bound_call *call, const struct stretch *stretch,
                            double *sums);

/* kernels/cpu_loops.c defines them. */
struct kernel_loops {
  const kernel_loop *of_kernel; /* by its number */
};

DECLARE_VARIANTS(kernel_loops)

#endif
