/* The caller's own linear operator, on the host. Its data fill as many grids as they need, in C
 * order, so that all else can take them for the components of a map. */
#ifndef MODEL_JOINT_CALLERS_OPERATOR_H
#define MODEL_JOINT_CALLERS_OPERATOR_H

#include "model/operator.h"

struct op *callers_operator_plan(struct workspace *workspace, int64_t length, int channels);

struct operator_trial {
  double gain; /* the rms datum that white cells of rms 1 give, which becomes the data's unit */
  double mean_gain; /* and that cells of 1 give, in that unit; 0 if it is only rounding */
};

/* Takes in the caller's functions before each run, and refuses a wrong adjoint. Counts have no
 * unit.
 */
rec_status callers_operator_try(struct op *op, const struct model *model,
                                struct operator_trial *trial);

#endif
