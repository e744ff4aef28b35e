/* Refuses what a joint posterior cannot be, or cannot do. */
#ifndef SETUP_JOINT_CONFLICTS_H
#define SETUP_JOINT_CONFLICTS_H

#include "setup/request.h"

/* Before any layout is planned. It also checks the spectrum of a scalar map against --fields. */
rec_status check_joint(const struct request *request, const struct grid *grid,
                       enum purpose purpose);

#endif
