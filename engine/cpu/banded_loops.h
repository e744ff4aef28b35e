/* The CPU's loops for engine/banded.h. Each is a team_task over planes, with a banded_pass. */
#ifndef ENGINE_CPU_BANDED_LOOPS_H
#define ENGINE_CPU_BANDED_LOOPS_H

#include "base/team.h"
#include "base/variants.h"
#include "engine/point_math.h"

/* Two shares along an axis multiply to one of three moments: (1 - s)^2, s (1 - s) or s^2. */
enum { MOMENTS = 3, MOST_BANDS = 2 * MOMENTS * MOMENTS };

struct banded_pass {
  struct point_pass points; /* whose values are the noise, and whose cells the input */

  /* For each moment of the rows and of the planes, grids of the sums over a cell's points: the
   * diagonal and then the off-diagonal of a cyclic matrix along the row. */
  void *bands[MOST_BANDS];

  void *out, *out_after; /* the second is as `plane_after` is to the cells */
};

struct banded_loops {
  team_task sum_moments;
  team_task apply; /* also over `out_after`, if that is not the first plane */
};

DECLARE_VARIANTS(banded_loops)

#endif
