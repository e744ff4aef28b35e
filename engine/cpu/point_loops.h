/* The CPU's loops over points. Each is a team_task, whose context is its pass. */
#ifndef ENGINE_CPU_POINT_LOOPS_H
#define ENGINE_CPU_POINT_LOOPS_H

#include "base/team.h"
#include "base/variants.h"
#include "engine/point_math.h"

struct point_loops {
  team_task interpolate; /* over points */
  /* Over the slab's planes, and then `plane_after` if that is not the first of them. One thread
   * fills a whole plane, in the order of the points. */
  team_task spread;
  team_task multiply_sparse; /* over rows */
};

DECLARE_VARIANTS(point_loops)

#endif
