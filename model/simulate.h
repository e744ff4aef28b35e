/* Draws a field from the prior, and observes it. */
#ifndef MODEL_SIMULATE_H
#define MODEL_SIMULATE_H

#include "base/random.h"
#include "model/posterior.h"

/* Which random numbers a draw takes. */
struct draw {
  uint64_t seed;
  enum draw_kind kind;
  int64_t number;
};

/* Unit Gaussians in every cell. */
void draw_white(struct workspace *workspace, struct draw draw, enum stream stream,
                const struct vector *vector);

/* x for a draw of the prior. It overwrites the posterior's field. */
void draw_whitened_modes(const struct posterior *posterior, uint64_t seed, struct vector *x);

/* The x that draw_prediction takes for a joint posterior. It overwrites the stack of cells. */
void draw_latent_fields(const struct posterior *posterior, struct draw draw, struct vector *x);

/* Sets `field`, the posterior's signal, and the term's data as they are before any noise of single
 * cells is added. Correlated noise is drawn in `spare`. A joint posterior loses its x, and may be
 * given no `field`. */
rec_status draw_prediction(const struct posterior *posterior, struct draw draw,
                           struct vector *field, struct vector *spare);

/* Completes those data. It overwrites the posterior's field. */
void add_noise_to_draw(struct posterior *posterior, struct draw draw);

/* In data space: the term's data become made-up ones with the covariance C + N, and `noiseless`,
 * which may be their own vector, their part from C. It overwrites the posterior's field. */
void draw_mock(struct posterior *posterior, struct draw draw, struct vector *noiseless);

/* Sets the posterior's field and signal, and the term's data, NaN where unobserved: all in the
 * solver's units, and without the mean. */
rec_status simulate(struct posterior *posterior, uint64_t seed);

#endif
