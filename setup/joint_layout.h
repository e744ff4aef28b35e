/* What a request amounts to as a joint posterior. */
#ifndef SETUP_JOINT_LAYOUT_H
#define SETUP_JOINT_LAYOUT_H

#include "model/joint/layout.h"
#include "setup/request.h"

/* It has no sets unless the request is joint. It may pass the limits, which setup/joint_conflicts.h
 * checks. */
struct joint_layout choose_joint_layout(const struct request *request, const struct grid *grid,
                                        enum purpose purpose);

/* Whether some multiplier depends on the signs of the components of k. */
bool needs_whole_tables(const struct request *request);

#endif
