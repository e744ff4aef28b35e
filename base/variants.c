#include "base/variants.h"

enum instructions widest_instructions(void) {
#ifdef HAVE_X86_VARIANTS
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512dq")) {
    return INSTRUCTIONS_AVX512;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return INSTRUCTIONS_AVX2;
  }
#endif
  return INSTRUCTIONS_BASELINE;
}
