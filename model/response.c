#include "model/response.h"

double response_peak(enum response response, const struct grid *grid) {
  return response == RESPONSE_GRADIENT   ? grid->k_max
         : response == RESPONSE_VELOCITY ? 1 / grid->k_min
                                         : 1;
}

/* c = (kx^2 - ky^2) / k^2 and s = 2 kx ky / k^2 */
static double numerator(enum response response, int component, const struct strip_waves *waves,
                        int64_t j) {
  if (is_imaginary(response)) {
    return waves->odd[component][j];
  }
  const double sign = response == RESPONSE_SHEAR ? 1 : -1;
  return sign * (component == 0 ? waves->k[1][j] * waves->k[1][j] - waves->k[0][j] * waves->k[0][j]
                                : 2 * waves->odd[1][j] * waves->odd[0][j]);
}

void response_multipliers(enum response response, int component, const struct strip *strip,
                          const struct strip_waves *waves, double *restrict out) {
  for (int64_t j = 0; j < strip->count; j++) {
    out[j] = response == RESPONSE_SCALAR ? 1 : numerator(response, component, waves, j);
  }
  if (response != RESPONSE_SCALAR && response != RESPONSE_GRADIENT) {
    for (int64_t j = strip->k_squared[0] == 0; j < strip->count; j++) {
      out[j] /= strip->k_squared[j];
    }
  }
}
