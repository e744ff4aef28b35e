/* The value, gradient and curvature of a joint posterior. Where a function takes `linearised`, that
 * chooses the tangents of the last joint_linearise in place of the chains. Each overwrites the
 * posterior's stacks of cells. */
#ifndef MODEL_JOINT_EVALUATION_H
#define MODEL_JOINT_EVALUATION_H

#include "model/joint/joint.h"

/* Sets the data that a set predicts, in `out`. A nonlinear chain keeps its point and its signal. */
void set_predict(const struct data_set *set, bool linearised, const struct vector *x,
                 struct vector *const *out);

/* The same at its targets, in their values. */
void set_predict_targets(const struct data_set *set, bool linearised, const struct vector *x);

/* For a nonlinear set: the prediction from its signal, in its room. */
void set_observe_signal(const struct data_set *set);

/* total += the adjoint of a set's chain, applied to what its room holds. */
void set_add_adjoint(const struct data_set *set, bool linearised, const struct vector *total);

/* For a linear set. The first gives one channel's prediction to a cell kernel as its value. The
 * second adds to `total` the adjoint of that, applied to what a kernel passes on. */
void channel_predict(const struct joint *joint, int channel, const struct vector *x,
                     const struct call *call);
void channel_add_adjoint(const struct joint *joint, int channel, const struct call *call,
                         const struct vector *total);

/* total += the adjoint of a linear set's chain, applied to its own among a stack of all channels.
 */
void set_add_adjoint_of(const struct data_set *set, const struct vector *channels,
                        const struct vector *total);

/* A linear set's f is unit times this combination of the fields, plus the mean. A set that sees E
 * and B gives its E. */
struct linear_signal {
  double weights[MOST_FIELDS];
  double unit, mean;
};

struct linear_signal linear_signal_of(const struct data_set *set);

/* field = L x */
void joint_colour(const struct joint *joint, const struct vector *x, const struct vector *field);

struct joint_value {
  double chi2, descent_squares;
};

/* Sets each channel's deviance, and unless it is NULL `descent` to minus the gradient of chi2 / 2.
 * Knowing that x is zero spares some transforms. */
struct joint_value joint_evaluate(struct joint *joint, bool linearised, const struct vector *x,
                                  bool is_zero, struct vector *descent);

/* At the last evaluation of the chains: sets the tangents A, and the variance N. */
void joint_linearise(struct joint *joint);

/* For one set: total += A' N^-1 A p. Returns p' A' N^-1 A p. */
double set_add_curvature(const struct data_set *set, const struct vector *p,
                         const struct vector *total);

/* The same for one row of a matrix. The noise is on the matrix's own grid. */
double add_curvature_of_row(const struct mode_matrix *matrix, int row, const struct vector *noise,
                            const struct vector *p, const struct vector *total);

/* For a set whose chain goes on after its first stage, with the tangent J: from the posterior's
 * `input` u, sets its `cells` to J' N^-1 J u. Returns their product with u. */
double set_weigh_first_stage(const struct data_set *set);

/* Of each field of L x, in its own unit: its mean, and its norm without that. It overwrites
 * `spare`. Returns the norm of them all, in the largest unit. */
double joint_measure_fields(const struct joint *joint, const struct vector *x,
                            const struct vector *spare, double *means, double *norms);

#endif
