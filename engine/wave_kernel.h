/* A wave kernel is a mode kernel that knows its wave vector and sees both parts of its mode, for
 * multipliers that are odd in k or imaginary. It takes no tables and gives no sums. Element `i` of
 * each operand is the real part. */
#ifndef ENGINE_WAVE_KERNEL_H
#define ENGINE_WAVE_KERNEL_H

#include "engine/kernel.h"

struct amplitude {
  real real_part, imaginary_part;
};

/* In units of the fundamental. An odd power takes `odd`, which is 0 at the Nyquist mode. */
struct wave_number {
  real even, odd;
};

/* Along the grid's n[3]. */
struct wave {
  struct wave_number first, second, third;
};

#define WAVE_KERNEL(name, ...)                                                                     \
  KERNEL_ARGUMENTS(name, __VA_ARGS__)                                                              \
  KERNEL_HEAD(name, name, OVER_WAVES)                                                              \
  INLINE struct amplitude name##_body(const name##_arg *arg, int64_t i,                            \
                                      MAYBE_UNUSED struct amplitude value, struct wave wave)

INLINE struct wave_number wave_number_of(int mode, int side) {
  const int even = 2 * mode > side ? mode - side : mode;
  return (struct wave_number){(real)even, (real)(2 * mode == side ? 0 : even)};
}

INLINE struct amplitude amplitude_at(const real *modes, int64_t i) {
  return (struct amplitude){modes[i], modes[i + 1]};
}

INLINE void set_amplitude(real *modes, int64_t i, struct amplitude z) {
  modes[i] = z.real_part;
  modes[i + 1] = z.imaginary_part;
}

INLINE struct amplitude scaled_by(real factor, struct amplitude z) {
  return (struct amplitude){factor * z.real_part, factor * z.imaginary_part};
}

INLINE struct amplitude times_i(struct amplitude z) {
  return (struct amplitude){-z.imaginary_part, z.real_part};
}

INLINE struct amplitude sum_of(struct amplitude a, struct amplitude b) {
  return (struct amplitude){a.real_part + b.real_part, a.imaginary_part + b.imaginary_part};
}

#endif
