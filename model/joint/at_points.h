/* The data sets of a joint posterior that were measured at points, or that predict at some. */
#ifndef MODEL_JOINT_AT_POINTS_H
#define MODEL_JOINT_AT_POINTS_H

#include "model/joint/joint.h"

/* How many columns of data, noise and mask a problem's points carry. */
int count_point_columns(const struct problem *problem, int channels);

/* Takes in and sorts the set's tables, and gives the problem its points to read from. */
rec_status set_read_points(struct data_set *set, struct problem *problem);

/* What stands for an input of a problem that has those: it is read in the points' order. */
struct source sorted_source(const struct problem *problem, enum input input, int channel);

/* A set's noise as if each datum had been shared out among its cells, for whoever needs only
 * a likeness of it. The term has no data. Asking first after a reading overwrites the set's values.
 */
const struct term *term_on_grid(const struct data_set *set, int component);

/* The mean share of each mode's power that passes between the set's data and the grid: 1 for cells,
 * and for points the product over the axes of (2 + cos k h) / 3. */
void share_passed_to_grid(const struct data_set *set, const struct strip_waves *waves,
                          int64_t count, double *shares);

#endif
