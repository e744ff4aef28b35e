/* What cannot be combined in one run. */
#ifndef SETUP_CONFLICTS_H
#define SETUP_CONFLICTS_H

#include "setup/request.h"

rec_status check_conflicts(const struct request *request, enum purpose purpose);

#endif
