/* What the CPU's passes ask of a library of transforms. No transform is normalised, and each may
 * destroy its input. `scratch` is the thread's own memory. */
#ifndef ENGINE_CPU_CPU_TRANSFORMS_H
#define ENGINE_CPU_CPU_TRANSFORMS_H

#include "engine/engine.h"

struct cpu_transforms {
  /* Sets the library's part of engine->cpu, and asks for its memory. */
  void (*plan)(struct engine *engine, struct arena *arena);
  rec_status (*start)(struct engine *engine);
  void (*stop)(struct engine *engine); /* may be NULL */

  /* Along the last axis: between a strip of `cells` and their half spectra. In a map those are
   * `halves`. In a cube that is NULL: the library keeps a plane of them in the scratch, where the
   * strip starts at `row`. */
  void (*rows)(const struct cpu_engine *cpu, char *scratch, const struct run_of_lines *cells,
               const struct run_of_lines *halves, int64_t row, bool backward);

  /* Along the middle axis: between that plane and a batch of lines of `modes`, from number `line`.
   * `ahead` names runs of FETCHED_BYTES that will be wanted next. */
  void (*across)(const struct cpu_engine *cpu, char *scratch, int64_t line,
                 const struct run_of_lines *modes, struct run_of_lines ahead, bool backward);

  /* Along the first axis: between a batch of columns that lie side by side in the buffer, from
   * `cells`, and their `modes`. */
  void (*columns)(const struct cpu_engine *cpu, char *scratch, char *cells,
                  const struct run_of_lines *modes, struct run_of_lines ahead, bool backward);
};

extern const struct cpu_transforms transforms_by_simd, transforms_by_fftw;

#endif
