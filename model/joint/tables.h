/* Readies a joint posterior for a problem: its units, its tables and its operators. */
#ifndef MODEL_JOINT_TABLES_H
#define MODEL_JOINT_TABLES_H

#include "model/joint/joint.h"

/* For a problem that must outlast the run. The tables are kept if they are of its revision. It may
 * overwrite the stacks that the posterior works in. */
rec_status joint_prepare(struct joint *joint, const struct problem *problem);

#endif
