/* Chooses observed cells to hide, in gaps shaped like the real ones. */
#ifndef INFERENCE_HOLDOUT_H
#define INFERENCE_HOLDOUT_H

#include "model/term.h"

/* Sets `held_out` to 1 in those cells and 0 elsewhere, for a term that has been read. It overwrites
 * the vector of modes. Returns how many there are. */
double choose_holdout(const struct term *term, uint64_t seed, struct vector *modes,
                      struct vector *held_out);

#endif
