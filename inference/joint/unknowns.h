/* What a fit of a joint posterior varies, and all that its rounds work in.
 *
 * The unknowns are first a triangle for each node of k, with ln Pii on its diagonal. Above that,
 * z_ij gives the correlations: their root is 1 + sinh z', with each row scaled to a length of 1, so
 * any values are possible ones. Then come ln |bias| and the logarithm of a factor on N, set by set.
 *
 * The data's covariance is linear in other numbers, the changes, which have the same places. At a
 * node they are the triangle of E, where S becomes L (1 + E) L'. The others are the relative
 * changes of N and, nearly, of the bias. The scores and the information are of the changes.
 */
#ifndef INFERENCE_JOINT_UNKNOWNS_H
#define INFERENCE_JOINT_UNKNOWNS_H

#include "inference/estimate.h"
#include "inference/inner_solve.h"
#include "model/joint/joint.h"

/* The places of a set's unknowns, or -1. */
struct set_factors {
  int bias, noise;
  double bias_error, noise_error;
  double data_rms; /* which bounds a fitted sigma */
};

/* Arrays with an element for each unknown. */
enum fit_array {
  VALUES,
  START,           /* which a weak prior holds them near */
  SCORES,          /* the slopes of ln L */
  MOCK_TRACES,     /* tr K^-1 K_i */
  SUPPOSED_TRACES, /* the same, as inference/joint/fisher.h supposes them */
  TARGET,          /* the values that a round aims for */
  CHANGES,         /* from the values to those */
  LAST_CHANGES,
  TRIAL,
  SLOPES,
  SPARE,
  FIT_ARRAYS
};

/* y = K^-1 d, and x = R' y. Only a bias or a noise needs y. */
struct joint_solution {
  struct vector *x, *y;
};

struct joint_fit {
  struct joint *joint;
  struct bands nodes; /* none for a given spectrum */
  int count, room;    /* of unknowns, and the most that there can be */
  struct set_factors of_set[MOST_SETS];
  double *arrays, *jacobian;       /* [FIT_ARRAYS][room], and [a triangle][room] */
  double *information, *curvature; /* [count][count]; of the second, only the lower triangle */
  double *cell_weights;            /* see inference/joint/fisher.h */
  int mocks;

  /* Of this round's solve for the data. See inference/joint/shared_means.h for the second line. */
  struct joint_solution of_data;
  double means[MOST_FIELDS], shifts[MOST_SETS][MOST_FIELDS];
  int64_t data_steps;

  struct inner_solver solver;
  bool measures_information;
  double step_share, accuracy;
  int64_t earlier_ffts; /* before the unknowns were last applied */

  double *power, *power_error; /* a triangle for each node */
};

static inline double *array_of(const struct joint_fit *fit, enum fit_array array) {
  return fit->arrays + (ptrdiff_t)array * fit->room;
}

static inline double *information_at(const struct joint_fit *fit, int i, int j) {
  return &fit->information[(ptrdiff_t)i * fit->count + j];
}

static inline double *curvature_at(const struct joint_fit *fit, int i, int j) {
  return &fit->curvature[(ptrdiff_t)i * fit->count + j];
}

static inline int spectral_unknowns(const struct joint_fit *fit) {
  return fit->nodes.count * triangle_size(fit->joint->fields);
}

static inline bool has_factors(const struct joint_fit *fit) {
  return fit->count > spectral_unknowns(fit);
}

/* Of a set's bias or noise, which may be known. */
static inline double change_at(const double *changes, int place) {
  return place < 0 ? 0 : changes[place];
}

/* The fields may come in either order. */
static inline int unknown_at(const struct joint_fit *fit, int node, int i, int j) {
  return node * triangle_size(fit->joint->fields) +
         place_in_triangle(fit->joint->fields, i < j ? i : j, i < j ? j : i);
}

static inline int most_nodes_for(int fields) { return fields <= 3 ? MOST_NODES : MOST_NODES / 2; }

/* Sets the problems from the values, and readies the posterior with its data. */
rec_status apply_joint_unknowns(struct joint_fit *fit, const struct fit_context *context);

/* The spectra at a node, as a triangle, from its unknowns. */
void spectra_of_node(int fields, const double *unknowns, double *power);

bool is_correlation(const struct joint_fit *fit, int unknown);

/* From the fit's values to these. */
void find_changes(const struct joint_fit *fit, const double *values, double *changes);

#endif
