/* The 21 cm brightness, after Battaglia et al. 2013: f = T0 x (1 + s), with the neutral share
 * x = (1 + tanh(a (z - z_re))) / 2 = 1 / (1 + exp(2 a (z_re - z))) and z_re = zbar + (1 + zbar) u.
 */

MODEL(reionisation) {
  const real exponent = CONSTANT(0) * u + CONSTANT(1);
  const real odds = real_exp(-larger(exponent, -exponent)); /* at most 1, so it cannot overflow */
  const real majority = 1 / (1 + odds);
  const real neutral = exponent > 0 ? odds * majority : majority;
  const real if_neutral = CONSTANT(2) * s + CONSTANT(3);
  return local_of(neutral * if_neutral, neutral * CONSTANT(2),
                  -CONSTANT(0) * odds * majority * majority * if_neutral);
}

enum { REDSHIFT, MIDPOINT, STEEPNESS, FILTER_B0, FILTER_ALPHA, FILTER_K0, BRIGHTNESS };

static inline double filter_reionisation(const double *parameter, double k) {
  return parameter[FILTER_B0] / pow(1 + k / parameter[FILTER_K0], parameter[FILTER_ALPHA]);
}

static inline struct model_constants prepare_reionisation(const struct model_setting *setting) {
  const double *p = setting->parameter;
  const double t0 = isnan(p[BRIGHTNESS]) ? 24.21 * sqrt((1 + p[REDSHIFT]) / 8) : p[BRIGHTNESS];
  const double mean_z = p[MIDPOINT] + (1 + p[MIDPOINT]) * p[FILTER_B0] * setting->mean;
  return (struct model_constants){{2 * p[STEEPNESS] * (1 + p[MIDPOINT]) * setting->unit,
                                   2 * p[STEEPNESS] * (mean_z - p[REDSHIFT]), t0 * setting->unit,
                                   t0 * (1 + setting->mean)},
                                  16 * t0 * t0};
}

DESCRIBE(reionisation, .prepare = prepare_reionisation, .filter = filter_reionisation,
         .parameters = {{"z", -1, NAN, true},
                        {"zbar", -1, 7, false},
                        {"a", 0, 2, false},
                        {"b0", -INFINITY, 0.593, false},
                        {"alpha", -INFINITY, 0.564, false},
                        {"k0", 0, 0.185, false},
                        {"T0", 0, NAN, false}})
