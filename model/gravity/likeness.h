/* The multiplier that gravity is most like, for a preconditioner: the clouds' window; in redshift
 * space the boost 1 + f mu^2 (Kaiser 1987); and a rise towards the longest waves, whose flow moves
 * all the structure in them. */
#ifndef MODEL_GRAVITY_LIKENESS_H
#define MODEL_GRAVITY_LIKENESS_H

#include "engine/tables.h"
#include "model/prior.h"

/* Gravity couples the modes, so those that an instrument removes are still seen, with about this
 * share of the weight of the others. It is empirical. */
#define MIXED_SHARE 0.3

/* At each entry of a strip of a table. */
void likeness_of_gravity(const struct engine *engine, const struct gravity_settings *gravity,
                         const struct prior *units, const struct strip *strip, double *gain);

/* The mean square of that over the modes, in real space. */
double mean_likeness(const struct grid *grid);

/* The transform of a Gaussian with this standard deviation, in cells. */
void gaussian_window(const struct engine *engine, double width, const struct strip *strip,
                     double *window);

#endif
