/* Fisher's information on the unknowns of a joint posterior, with no solve. It is the mean, over a
 * sample of modes and of cells, of what a mode would give if the whole grid had that cell's noise
 * in each channel. That follows uneven noise and the overlap of the sets. Small holes cost the long
 * waves less than it supposes, so each unknown is then scaled by its trace in the mocks. */
#ifndef INFERENCE_JOINT_FISHER_H
#define INFERENCE_JOINT_FISHER_H

#include "inference/joint/unknowns.h"

enum { CELLS_SAMPLED = 1024 };

/* After the scores. Sets `information` and SUPPOSED_TRACES. */
void estimate_information(struct joint_fit *fit);

#endif
