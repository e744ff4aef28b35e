/* Zones for noise that varies smoothly, and by more than D and E can mend. */
#ifndef SOLVER_CG_GRADING_H
#define SOLVER_CG_GRADING_H

#include "solver/cg/zones.h"

/* Builds them and their fills, if the noise is so; or else returns false, and may have overwritten
 * the fills. The table of G must be ready. `raw` is of log2 N. */
bool grade_noise(struct zones *zones, const struct noise_range *range, double faint,
                 struct octaves raw);

#endif
