/* Bringing another grid, such as the noise or a mask, into line with the data. */
#ifndef IO_ALIGNMENT_H
#define IO_ALIGNMENT_H

#include "io/dataset.h"

/* Before the first read. Turns `other` round if it has the data's named axes in reverse, and gives
 * it their slice if it has none of its own and covers their whole array. If the data are a layer,
 * that includes their layer only if `follows_layer`. */
rec_status follow_data(struct dataset *other, const struct dataset *data, bool follows_layer);

/* For grids of one shape: refuses `other` if both state their axes or coordinates, and disagree. */
rec_status check_aligned(struct dataset *other, const struct dataset *data);

/* Whether the two are the very same cells of one file. */
bool is_same_array(const struct dataset *one, const struct dataset *other);

#endif
