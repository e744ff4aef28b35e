/* exp, log, cos and sin to a few units in the last place. Unlike the C library's they vectorise
 * everywhere, and give the same bits on every back end. */
#ifndef BASE_REAL_MATH_H
#define BASE_REAL_MATH_H

#include "base/real.h"

#include <math.h>

#ifdef SINGLE_PRECISION
typedef uint32_t real_bits;
enum { MANTISSA_BITS = 23, EXPONENT_BIAS = 127, EXP_TERMS = 7, LOG_TERMS = 4, TURN_TERMS = 4 };
#else
typedef uint64_t real_bits;
enum { MANTISSA_BITS = 52, EXPONENT_BIAS = 1023, EXP_TERMS = 13, LOG_TERMS = 10, TURN_TERMS = 8 };
#endif

union real_or_bits {
  real number;
  real_bits bits;
};

INLINE real_bits bits_of(real x) { return (union real_or_bits){.number = x}.bits; }
INLINE real real_of(real_bits bits) { return (union real_or_bits){.bits = bits}.number; }

/* From here on, the low bits of a number are its integer part. */
#define WHOLE ((real)((real_bits)1 << MANTISSA_BITS))

#define BIAS ((real)EXPONENT_BIAS)

/* log 2 in two parts, the first so short that its multiples are exact. */
#define LOG_2_HIGH ((real)0.693359375)
#define LOG_2_LOW ((real)-2.121944400546905827679e-4)

#ifdef __CUDACC__
#define UNROLL _Pragma("unroll")
#else
#define UNROLL _Pragma("GCC unroll 16")
#endif

/* 2^n exp(r), with |r| <= log(2) / 2. It overflows to infinity, and passes NaN on. */
INLINE real real_exp(real x) {
  const real limit = (real)((EXPONENT_BIAS - 1) * M_LN2);
  const real shifted = x * (real)M_LOG2E + (WHOLE + BIAS);
  const real n = shifted - (WHOLE + BIAS);
  const real r = x - n * LOG_2_HIGH - n * LOG_2_LOW;
  double factorial = 1;
  UNROLL for (int i = 2; i <= EXP_TERMS; i++) { factorial *= i; }
  real series = (real)(1 / factorial);
  UNROLL for (int i = EXP_TERMS; i > 0; i--) {
    factorial /= i;
    series = series * r + (real)(1 / factorial);
  }
  const real result = series * real_of(bits_of(shifted) << MANTISSA_BITS);
  return x > limit ? (real)INFINITY : x < -limit ? 0 : result;
}

/* n log 2 + 2 atanh((m - 1) / (m + 1)), with x = 2^n m. NaN unless x is positive and finite. */
INLINE real real_log(real x) {
  const real_bits exponent = bits_of(x * (real)M_SQRT2) >> MANTISSA_BITS;
  const real m = real_of(bits_of(x) - ((exponent - EXPONENT_BIAS) << MANTISSA_BITS));
  const real n = real_of(bits_of(WHOLE) | exponent) - (WHOLE + BIAS);
  const real z = (m - 1) / (m + 1);
  real series = 0;
  UNROLL for (int i = LOG_TERMS; i >= 0; i--) {
    series = series * (z * z) + (real)(2.0 / (2 * i + 1));
  }
  const real result = n * LOG_2_HIGH + (n * LOG_2_LOW + z * series);
  return ((n > -BIAS) & (n <= BIAS)) ? result : (real)NAN;
}

struct phasor {
  real cosine, sine;
};

/* Of the angle 2 pi turns, for 0 to 1 turns: whole quarters, and series for the rest. */
INLINE struct phasor real_turn(real turns) {
  const real shifted = 4 * turns + WHOLE;
  const real r = (4 * turns - (shifted - WHOLE)) * (real)M_PI_2;
  real cosine = 1;
  real sinc = 1;
  UNROLL for (int i = 2 * TURN_TERMS; i > 0; i -= 2) {
    cosine = 1 - r * r * (real)(1.0 / (i * (i - 1))) * cosine;
    sinc = 1 - r * r * (real)(1.0 / (i * (i + 1))) * sinc;
  }
  const real_bits quarters = bits_of(shifted);
  const real x = quarters & 1 ? -r * sinc : cosine;
  const real y = quarters & 1 ? cosine : r * sinc;
  const struct phasor result = {quarters & 2 ? -x : x, quarters & 2 ? -y : y};
  return result;
}

#endif
