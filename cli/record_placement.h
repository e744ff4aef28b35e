/* Where an output's grid lies. */
#ifndef CLI_RECORD_PLACEMENT_H
#define CLI_RECORD_PLACEMENT_H

#include "cli/job.h"

/* The origin, and the centre of a tangent plane. */
void record_placement(struct job *job);

#endif
