#include "base/random.h"

#include "base/philox.h"

void random_uniform_pair(uint64_t seed, uint32_t stream, int64_t place, double pair[2]) {
  const struct uniform_pair uniform = philox_pair(seed, stream, place, 0);
  pair[0] = uniform.first;
  pair[1] = uniform.second;
}

static double count_by_inversion(double uniform, double mean) {
  double count = 0;
  double chance = exp(-mean);
  while (uniform > chance && chance > 0) {
    uniform -= chance;
    chance *= mean / ++count;
  }
  return count;
}

/* From a mean of 10, Hoermann's transformed rejection (PTRS). */
double random_count(uint64_t seed, int64_t place, double mean) {
  const double b = 0.931 + 2.53 * sqrt(mean);
  const double a = 0.02483 * b - 0.059;
  for (uint32_t attempt = 0;; attempt++) {
    const struct uniform_pair uniform = philox_pair(seed, STREAM_COUNTS, place, attempt);
    if (mean < 10) {
      return count_by_inversion(uniform.first, mean);
    }
    const double u = uniform.first - 0.5;
    const double edge = 0.5 - fabs(u);
    const double count = floor((2 * a / edge + b) * u + mean + 0.43);
    const double height = uniform.second * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
    const bool is_sure = edge >= 0.07 && uniform.second <= 0.9277 - 3.6224 / (b - 2);
    int sign = 0;
    if (is_sure ||
        (count >= 0 && log(height) <= count * log(mean) - mean - lgamma_r(count + 1, &sign))) {
      return count;
    }
  }
}
