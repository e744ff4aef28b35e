/* An approximate inverse of C + N on the observed cells: M = D E' (C + n)^-1 E D.
 *
 * n is a low typical noise, and D corrects for the local noise; it is 0 where nothing is observed.
 * E = 1 + F G gives each cell back what D took, from a mean of the cells around it, whose weights G
 * fall as a power of the distance. So it fills holes, and D acts on small scales alone. A faint
 * cell, whose noise drowns every mode, counts as unobserved in all that, and gets 1 / N. */
#ifndef SOLVER_CG_PRECONDITIONER_H
#define SOLVER_CG_PRECONDITIONER_H

#include "model/term.h"
#include "solver/cg/preconditioner_kernels.h"

struct preconditioner {
  struct workspace *workspace;
  struct vector *fills, *blur; /* F, and the table of G */
  double blur_spread;          /* that the table is for, or 0 */

  const struct vector *noise, *response;
  struct noise_levels levels;
  double lift; /* added to C at k = 0 */
  bool has_faint_cells, fills_holes;
};

void preconditioner_plan(struct preconditioner *preconditioner, struct workspace *workspace);

void preconditioner_build(struct preconditioner *preconditioner, const struct prior *prior,
                          const struct vector *noise, const struct noise_range *range);

/* The first half of z = M r, for r = source - shift. Returns r' z. */
double preconditioner_begin(const struct preconditioner *preconditioner,
                            const struct vector *source, double shift);

/* The second half, with the same source and shift, up to its last pass. Returns the arguments for
 * that, which a store or a relay must run: then direction = z + keep direction. */
struct complete_direction preconditioner_finish(const struct preconditioner *preconditioner,
                                                const struct vector *source, double shift,
                                                double keep, struct vector *direction);

#endif
