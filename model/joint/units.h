/* The units of a joint posterior, in which single precision has its whole range, and what follows
 * from the instruments at k = 0. */
#ifndef MODEL_JOINT_UNITS_H
#define MODEL_JOINT_UNITS_H

#include "model/joint/joint.h"

/* Sets each field's unit, and ln of the power that is 1 in it. */
rec_status choose_field_units(struct joint *joint, double *log_power_unit);

/* After that, and after the set's gains. Sets its model, mix and units, and its channels' gains. */
rec_status choose_set_units(struct data_set *set);

#endif
