/* The tables of points, as a run takes them in. */
#ifndef API_POINTS_H
#define API_POINTS_H

#include "api/handle.h"

/* Before a plan: how many points of each table this rank is to hold. */
rec_status find_room_for_points(struct request *request, const struct grid *grid);

/* Once the assembly is ready: sorts the points and counts the catalogues. */
rec_status take_in_tables(rec_solver *solver);

#endif
