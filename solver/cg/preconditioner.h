/* An approximate inverse of C + N on the observed cells: M = D E' (C + n)^-1 E D.
 *
 * n is a low typical noise, and D corrects for the local noise; it is 0 where nothing is observed.
 * E = 1 + F G gives each cell back what D took, from a mean of the cells around it, whose weights G
 * fall as a power of the distance. So it fills holes, and D acts on small scales alone. A faint
 * cell, whose noise drowns every mode, counts as unobserved in all that, and gets 1 / N.
 *
 * Where the noise varies smoothly over decades, M is a sum of such zones. Each has an n of its
 * own, and its D a window on the cells whose noise is near that. */
#ifndef SOLVER_CG_PRECONDITIONER_H
#define SOLVER_CG_PRECONDITIONER_H

#include "solver/cg/zones.h"

struct preconditioner {
  struct zones zones;
  double blur_spread; /* that the table of G is for, or 0 */
  bool has_faint_cells;
};

void preconditioner_plan(struct preconditioner *preconditioner, struct workspace *workspace);

void preconditioner_build(struct preconditioner *preconditioner, const struct prior *prior,
                          const struct vector *noise, const struct noise_range *range);

/* In mixed precision, each filter in double overwrites the fills. This builds them as they were. */
void preconditioner_restore(struct preconditioner *preconditioner, const struct prior *prior,
                            const struct noise_range *range);

/* The first half of z = M r, for r = source - shift. Returns r' z. */
double preconditioner_begin(const struct preconditioner *preconditioner,
                            const struct vector *source, double shift);

/* In place of building and beginning, for a caller that applies (C + n)^-1 itself, as to several
 * components together. The first needs only the prior's largest and median signal, and returns n.
 * The second loads E D r, and returns the faint cells' part of r' z. */
double preconditioner_build_one_zone(struct preconditioner *preconditioner,
                                     const struct prior *prior, const struct vector *noise,
                                     const struct noise_range *range);
double preconditioner_load(const struct preconditioner *preconditioner, const struct vector *source,
                           double shift);

/* The second half, with the same source and shift: direction = z + keep direction. Its last pass is
 * engine_store, or engine_relay to go on with the direction, and delivers the sums as that does. */
void preconditioner_finish(const struct preconditioner *preconditioner, const struct vector *source,
                           double shift, double keep, struct vector *direction,
                           void (*last_pass)(struct engine *engine, const struct call *call),
                           struct complete_direction_sums *sums);

#endif
