/* f = exp(b s - b^2 v / 2) - 1 */

MODEL(lognormal) {
  const real log_density = CONSTANT(0) * s + CONSTANT(1);
  const real density = real_exp(log_density);
  return (struct local){density - 1, CONSTANT(0) * density, 0, density, log_density};
}

static inline struct model_constants prepare_lognormal(const struct model_setting *setting) {
  const double b = setting->bias;
  return (struct model_constants){
      .of = {b * setting->unit, b * setting->mean - b * b * setting->variance / 2}};
}

/* At an rms of 5, half of the cells have less than 4e-6 of the mean density. */
DESCRIBE(lognormal, .prepare = prepare_lognormal, .widest_rms = 5, .takes_bias = true,
         .is_convex_for_counts = true)
