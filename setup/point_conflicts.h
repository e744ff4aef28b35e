/* Refuses tables of points that are not whole, or that do not go with the rest of a request. */
#ifndef SETUP_POINT_CONFLICTS_H
#define SETUP_POINT_CONFLICTS_H

#include "setup/request.h"

/* Each table must have its columns, and the grid must be tied to them. */
rec_status check_columns(const struct request *request);

rec_status check_points(const struct request *request, enum purpose purpose);

#endif
