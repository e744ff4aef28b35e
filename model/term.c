#include "model/term.h"

static struct engine *engine_of(const struct term *term) { return &term->chain.workspace->engine; }

static double compare(const struct term *term, double slack, struct scaling scaling,
                      struct vector *predicted) {
  static const struct kernel *const kernels[LIKELIHOOD_COUNT] = {
      [GAUSSIAN] = &compare_gaussian_kernel, [POISSON] = &compare_poisson_kernel};
  struct compare_sums sums;
  engine_sweep(engine_of(term), CALL_WITH(kernels[term->likelihood], compare, &sums,
                                          .data = term->data, .noise = term->noise,
                                          .cells = predicted, .slack = slack, .scaling = scaling));
  return sums.deviance;
}

double term_compare(const struct term *term, double slack, struct vector *predicted) {
  return compare(term, slack, (struct scaling){.gain = 1, .noise = 1}, predicted);
}

double term_compare_scaled(const struct term *term, struct scaling scaling,
                           struct vector *predicted) {
  return compare(term, 0, scaling, predicted);
}

double term_normalisation(const struct term *term, double noise_scale) {
  const double *tally = term->observation.tally;
  const double by_log_scale =
      term->likelihood == POISSON ? -2 * tally[SUM_GIVEN] : tally[CELL_OBSERVED];
  return tally[SUM_SATURATED] + by_log_scale * log(noise_scale);
}

void term_add_noise(struct term *term, const struct vector *white, double of_sigma,
                    double of_variance) {
  struct add_noise_sums sums;
  engine_sweep(engine_of(term),
               CALL(add_noise, &sums, .white = white, .noise = term->noise, .data = term->data,
                    .of_sigma = of_sigma, .of_variance = of_variance));
  struct observation *seen = &term->observation;
  seen->offset = seen->excess = seen->tally[SUM_SATURATED] = 0;
  seen->tally[SUM_W_D] = sums.w_d;
  seen->tally[SUM_W_D_D] = sums.w_d_d;
}

void term_linearise(struct term *term, struct vector *const *point, struct vector *signal) {
  if (term->likelihood == POISSON) {
    chain_observe(&term->chain, signal, term->data);
    engine_sweep(engine_of(term),
                 CALL(noise_of_counts, NULL, .predicted = term->data, .noise = term->noise));
  }
  term->likelihood = GAUSSIAN;
  chain_linearise(&term->chain, point);
}
