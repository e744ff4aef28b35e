/* An iterate of the dual need not be near the answer until the very end, and an early one can be
 * far worse than no field at all. So a solve that is cut short takes the multiple of its field with
 * the least chi2; or a smaller one, if that is still far larger than the answer can be. */
#ifndef SOLVER_CG_SALVAGE_H
#define SOLVER_CG_SALVAGE_H

#include "solver/cg/system.h"

/* After the posterior's field has been set. Scales that and y, and updates the rest. */
void salvage_field(struct wiener_system *system);

#endif
