/* Derivatives of the marginal likelihood, ln L = -(d' K^-1 d + ln det K) / 2 with K = C + N.
 *
 * Each unknown is the logarithm of a factor on part of K: on C at some nodes of k, or on N. With
 * K_i that part and y = K^-1 d, the slope is (y' K_i y - tr K^-1 K_i) / 2. The traces are those of
 * G = C^(1/2) K^-1 C^(1/2) by bands, and its like for N. They come from fixed random probes.
 *
 * Where a mask couples the bands, some combinations of the K_i hardly show in the observed cells,
 * but the probes' scatter in them stays. Mocks then take their place: data made up with the
 * covariance K, for which y' K_i y has the trace as its mean, and scatters as the real one does. */
#ifndef INFERENCE_MARGINAL_H
#define INFERENCE_MARGINAL_H

#include "inference/bands.h"
#include "inference/inner_solve.h"
#include "opt/cholesky.h"

enum { NOT_FITTED = -1, MOST_KEPT_SOLUTIONS = 8 };

/* Sums over the white probes z of A = N^(1/2) K^-1 N^(1/2). */
struct noise_probes {
  int solved;
  double z_z, z_a_z, z_a_a_z;
};

/* How far one round of solves has come. The caller zeroes it between rounds. */
struct round {
  int solved, informed; /* for the slopes, and for the information */
  struct band_sums data, probed;
  double y_n_y, mocks_y_n_y;
  struct noise_probes noise;
  bool fell_short; /* a solve ran out of steps */
};

struct marginal_vectors {
  int probes;
  struct mode_pair modes;
  struct vector *kept_solutions[MOST_KEPT_SOLUTIONS]; /* the data's, then the probes' */
};

struct marginal {
  struct inner_solver solver;
  const struct marginal_vectors *vectors;
  uint64_t seed;
  struct bands nodes;
  int unknowns, unknown_of[MOST_NODES], unknown_of_noise;
  bool uses_mocks;    /* which give no Fisher matrix */
  bool shares_solves; /* of the information, among nodes that lie far apart */

  int solved_before; /* how many of the kept solutions hold one */
  struct round round;
};

struct slopes {
  double gradient[MOST_ROWS];
  double half_trace[MOST_ROWS];  /* which the gradient subtracts from the data's part */
  struct matrix fisher;          /* as if the mask coupled no bands, which overstates it */
  double probe_share[MOST_ROWS]; /* the variance that the probes add, over the data's own */
};

void marginal_plan(struct marginal_vectors *vectors, struct mode_pair modes, int probes);

/* The posterior must hold the data, which are lost. Solves end at about this error in chi2. */
void marginal_slopes(struct marginal *marginal, int probes, double accuracy, struct slopes *slopes);

/* Forgets this round's probes and any shared solves, so that it goes on with mocks, as do all later
 * rounds.
 */
void marginal_turn_to_mocks(struct marginal *marginal);

/* After the slopes: the mean of the observed and the expected information, y' K_i K^-1 K_j y / 2,
 * at a rough solve for each unknown. Nodes stop sharing solves if they prove to be coupled. */
void marginal_information(struct marginal *marginal, const struct slopes *slopes,
                          struct matrix *information);

/* Last in a round that fits the noise without mocks: completes the slopes. */
void marginal_noise_slope(struct marginal *marginal, int probes, double accuracy,
                          struct slopes *slopes);

/* Between solves. */
void marginal_snapshot(struct marginal *marginal, const struct snapshot *snapshot);

#endif
