/* Puts this rank's observed points in a random order, and finds each one's nearest earlier ones. */
#ifndef SOLVER_POINTS_NEIGHBOURS_H
#define SOLVER_POINTS_NEIGHBOURS_H

#include "model/points/point_set.h"

enum { MOST_NEIGHBOURS = 32 };

/* The room to work in, for at most `room` points at a time. */
struct neighbour_search {
  struct workspace *workspace;
  struct tree_point *points;
  struct tree_split *splits;
};

void neighbour_search_plan(struct neighbour_search *search, struct workspace *workspace,
                           int64_t room);

/* `lists` has `width` places for each point: its neighbours, the furthest first, and then itself in
 * all that are left, the last at least. A point is observed if its noise is above 0. */
void find_neighbours(const struct neighbour_search *room, const struct point_set *set,
                     const double *noise, int width, int32_t *lists);

#endif
