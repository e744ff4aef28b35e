/* Takes in the data of a joint posterior, channel by channel. */
#ifndef MODEL_JOINT_READING_H
#define MODEL_JOINT_READING_H

#include "model/joint/joint.h"

/* One component of a data set, as if it were a scalar map. It must not move. */
struct channel_problem {
  struct problem problem;
  char labels[INPUT_INITIAL][256];
};

void state_component_problem(struct channel_problem *own, const struct problem *of_set,
                             int component);

static inline void state_channel_problem(struct channel_problem *own, const struct joint *joint,
                                         int channel) {
  state_component_problem(own, joint->channels[channel].set->problem,
                          component_of_channel(joint, channel));
}

/* What the given means put into a channel's data, in the user's units. */
double channel_offset(const struct joint *joint, int channel);

/* Sets the tally of the `whole` term too. Its inspection, if any, is shown the first channel,
 * and the others then keep their own extremes. */
rec_status joint_read(struct joint *joint, struct term *whole);

/* The last part of that, for channels that hold their tallies. */
rec_status joint_conclude_reading(struct joint *joint, struct term *whole);

/* A set's tally, and how many of its masked cells are not the caller's. */
int64_t tally_set(const struct data_set *set, double *tally);

#endif
