/* The maps that --plot shows. */
#ifndef CLI_PICTURE_MAPS_H
#define CLI_PICTURE_MAPS_H

#include "cli/picture_slice.h"

/* Chooses the slice, and fills as many zeroed maps as picture_map_count gives. All processes call
 * it together. */
rec_status gather_maps(struct job *job, struct map *maps, struct slice *slice);

#endif
