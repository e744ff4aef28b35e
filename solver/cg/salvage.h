/* An iterate in data space need not be near the answer until the very end, and an early one can be
 * far worse than no field at all. So a solve that is cut short shrinks its field to the multiple
 * that fits the data best; or further, if that is still far larger than the answer can be. */
#ifndef SOLVER_CG_SALVAGE_H
#define SOLVER_CG_SALVAGE_H

#include "solver/cg/system.h"

/* After the posterior's field has been set. Scales that and y, and updates the rest. */
void salvage_field(struct wiener_system *system);

#endif
