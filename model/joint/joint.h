/* The posterior of several fields, data sets or components, over the whitened modes x of its latent
 * fields:
 *
 *   chi2(x) = x' x + sum over the sets of deviance(chain(x)),     s = L x,  L L' = S.
 *
 * A linear set's chain is one matrix of multipliers, R = b B mix L. A nonlinear one's is mix L, its
 * model's operators, and B. The caller's own operator, or the interpolation to points, comes last
 * in either. A free mean is the k = 0 mode of x, which then has no prior.
 *
 * Each field has a unit of its own, in which S is at most 1; and so have each set's data. */
#ifndef MODEL_JOINT_JOINT_H
#define MODEL_JOINT_JOINT_H

#include "engine/matrix_tables.h"
#include "model/points/interpolation.h"
#include "model/term.h"

struct joint;

struct data_set {
  struct joint *joint;
  struct set_layout layout;
  int first_channel, first_noise_latent;
  struct mode_matrix response;   /* the chain's first stage */
  struct mode_matrix instrument; /* B, after a nonlinear model; else it has no rows */
  struct chain chain, tangent;
  struct op *callers_operator; /* or NULL */
  struct vector *signal;       /* f, of a nonlinear model */
  struct gains gains;

  /* These follow the chain, for data at points and for predictions; or are NULL. */
  struct interpolation *at_points, *at_targets;

  const struct problem *problem;
  struct model model; /* with the mean of its mix of the fields */
  struct mix mix;     /* of no fields if it sees two as E and B */
  struct prior units;
  double instrument_unit;
  double
      constant; /* a fixed mean, which joins the first stage on its way to the caller's operator */
};

struct channel {
  struct data_set *set;
  struct term term;
  double
      mean_gain[MOST_FIELDS]; /* its datum for a mean of 1 in each field, in the solver's units */
  double deviance;            /* at the last evaluation */
  struct extremes extremes;   /* unless the posterior's own inspection has them */
  struct term *on_grid;       /* of points; see term_on_grid */
  bool is_on_grid;
};

struct joint {
  struct workspace *workspace;
  struct joint_layout layout;
  int set_count, channel_count, fields, latents;
  struct data_set *sets;
  struct channel *channels;

  struct mode_matrix root;        /* L */
  struct mode_matrix column_norm; /* one row: the length of each column of L */
  struct matrix_room room;

  /* Stacks. `variance` is that of the linearised data, and for Gaussian ones is their noise. */
  struct vector *x, *field, *data, *noise, *variance;

  /* Stacks to work in: two of modes like x, which a method may keep from one iteration to the next;
   * and cells for any set's first stage and for its channels. */
  struct vector *modes[2], *input, *cells;

  const struct problem *problem;
  struct prior *summary; /* of all fields, in the largest of their units */
  double field_unit[MOST_FIELDS], field_variance[MOST_FIELDS];
  double mean[MOST_FIELDS]; /* that the vectors leave out, in the user's units */
  bool has_free_mean[MOST_LATENTS];
  int free_means;
  bool is_convex;
};

struct joint *joint_plan(struct workspace *workspace, const struct joint_layout *layout,
                         struct prior *summary);

static inline struct engine *engine_of_joint(const struct joint *joint) {
  return &joint->workspace->engine;
}

/* Whether a set's chain is its matrix of multipliers alone. */
static inline bool is_stationary(const struct data_set *set) { return set->chain.length == 1; }

static inline bool is_stationary_throughout(const struct joint *joint) { return !joint->input; }

/* A set's own parts of a stack of all channels. */
static inline struct vector channels_of(const struct data_set *set, const struct vector *stack) {
  return stack_of(stack->parts + set->first_channel, set->layout.channels);
}

/* Room for the set's channels: among the posterior's `cells`, or at its points. */
static inline struct vector room_for(const struct data_set *set) {
  return set->at_points ? *set->at_points->values
                        : stack_of(set->joint->cells->parts, set->layout.channels);
}

static inline struct vector *room_for_channel(const struct data_set *set, int component) {
  return part_of(set->at_points ? set->at_points->values : set->joint->cells, component);
}

static inline int component_of_channel(const struct joint *joint, int channel) {
  return channel - joint->channels[channel].set->first_channel;
}

#endif
