/* Inner loops are compiled once for each precision and instruction set, and chosen at run time, so
 * that one build runs on any processor of its family. */
#ifndef BASE_VARIANTS_H
#define BASE_VARIANTS_H

#include <stdint.h>

enum precision { PRECISION_DOUBLE, PRECISION_SINGLE };
enum instructions { INSTRUCTIONS_BASELINE, INSTRUCTIONS_AVX2, INSTRUCTIONS_AVX512 };

static inline int64_t real_bytes_of(enum precision precision) {
  return precision == PRECISION_SINGLE ? sizeof(float) : sizeof(double);
}

static inline enum precision precision_of_bytes(int64_t real_bytes) {
  return real_bytes == sizeof(float) ? PRECISION_SINGLE : PRECISION_DOUBLE;
}

/* The widest set that this build and this processor share. */
enum instructions widest_instructions(void);

/* The name of a table of loops in the variant being compiled, which the build gives as VARIANT. */
#define THIS_VARIANT(table) WITH_SUFFIX(table, VARIANT)
#define WITH_SUFFIX(table, suffix) JOINED(table, suffix)
#define JOINED(table, suffix) table##_##suffix

#ifdef HAVE_X86_VARIANTS
#define EACH_VARIANT(table)                                                                        \
  table##_double, table##_single, table##_double_avx2, table##_single_avx2, table##_double_avx512, \
      table##_single_avx512
#else
#define EACH_VARIANT(table) table##_double, table##_single
#endif

/* Declares the variants of `struct table`, and defines table_for(precision, instructions). */
#define DECLARE_VARIANTS(table)                                                                    \
  extern const struct table EACH_VARIANT(table);                                                   \
  static inline const struct table *table##_for(enum precision precision,                          \
                                                enum instructions instructions) {                  \
    static const struct table *const variants[] = {                                                \
        EACH_VARIANT(&table)}; /* NOLINT(*-parentheses) */                                         \
    return variants[2 * instructions + precision];                                                 \
  }

#endif
