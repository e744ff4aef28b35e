/* How work on the grid is asked for, without knowing the precision or the device. */
#ifndef ENGINE_CALL_H
#define ENGINE_CALL_H

#include "base/variants.h"
#include "engine/vector.h"

enum {
  MOST_CLAUSES = 8,
  MOST_OPERANDS = 11, /* tables included */
  MOST_TABLES_READ = 3,
  MOST_SCALARS = 12,
  KERNEL_SUMS = 6
};

enum access { IS_READ = 1, IS_WRITTEN = 2, IS_FLOAT = 4, IS_TABLE = 8 };

/* What a kernel's arguments are: operands in groups, and then doubles. */
struct signature {
  struct {
    unsigned access;
    int count;
  } groups[MOST_CLAUSES];
  int words, sum_count;
};

enum kernel_kind { OVER_CELLS, OVER_MODES, OVER_WAVES };

struct kernel {
  const char *name;
  int number; /* its place in each back end's table of loops */
  enum kernel_kind kind;
  const struct signature *(*signature)(void);
};

/* Made by CALL, in engine/kernel.h. Sums are added up in double, in an order that does not depend
 * on the number of threads. */
struct call {
  const struct kernel *kernel;
  const void *arguments;
  void *sums; /* NULL if they are not needed, since a device must stop to deliver them */
};

/* Arguments as a kernel sees them: each operand is a pointer to the element that the kernel knows
 * as 0, and the scalars are in the working precision. */
struct bound_call {
  __attribute__((aligned(8))) unsigned char bytes[8 * (MOST_OPERANDS + MOST_SCALARS)];
};

#endif
