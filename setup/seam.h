/* Whether blurred data are periodic. A picture whose opposite edges differ still is, if it was
 * blurred round them: the PSF has then spread the jump over the steps beside it. */
#ifndef SETUP_SEAM_H
#define SETUP_SEAM_H

#include "model/edges.h"
#include "model/psf.h"

/* As edges_judge, for data behind this PSF, which may be empty. */
struct edge_jump judge_seam(const struct edges *edges, int axis, const struct psf *psf);

#endif
