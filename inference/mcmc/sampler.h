/* Markov chains over the field and the unknowns, by opt/langevin.h. They take turns in one set of
 * working vectors, and share their tuning. */
#ifndef INFERENCE_MCMC_SAMPLER_H
#define INFERENCE_MCMC_SAMPLER_H

#include "inference/mcmc/inertia.h"
#include "inference/mcmc/metric.h"
#include "inference/mcmc/trace.h"
#include "opt/langevin.h"

/* The rows that the warm-up and a fit may need. */
enum { MOST_ROWS_OF_A_FIT = 400 };

/* A chain between its turns. Its last sample is where it returns to if a trajectory fails. */
enum resting_place { AT_SAMPLE, UNDER_WAY, RESTING_PLACES };

struct sampler_numbers {
  struct inertia inertia;
  coordinates resting[MOST_CHAINS][RESTING_PLACES];
};

struct sampler {
  struct potential potential;
  struct metric metric;
  struct trace trace;
  struct sampler_numbers *numbers;
  struct vector *resting[MOST_CHAINS][RESTING_PLACES]; /* whitened */
  struct vector *position, *velocity;
  struct vector *fields; /* of the last sample */
  coordinates t, speeds, forces;

  struct draw draw; /* its number counts the refreshes */
  int64_t uniforms;
  double step_error; /* the caller's limit on its rms over the root of the data's count; or 0 */
  struct step_control control;
  double duration; /* of a trajectory, on average */

  /* While it warms up, it tallies the forces, and sums x and t over the steps. */
  bool is_warming_up;
  bool is_near; /* the bulk: until then steps are rougher, and the unknowns heavier */
  int window;
  double distance; /* over 1 until the last window has settled */
  struct vector *sum_of_x;
  coordinates sum_of_t;
  int64_t summed;

  int64_t gradients;
  int64_t divergences; /* among the rows of the trace */
  int64_t steps;       /* since the warm-up, as is the next */
  double squared_errors;
};

void sampler_plan(struct sampler *sampler, struct posterior *posterior,
                  const struct mcmc_layout *layout, struct vector *fields);

/* The posterior must be prepared. A chain then needs its start. */
void sampler_begin(struct sampler *sampler, const struct estimate *estimate,
                   struct problem *problem, int chains, struct draw draw, double step_error);

/* Its whitened modes are in `resting[chain][AT_SAMPLE]`. If U is far higher there than is typical,
 * they are drawn towards the maximum. The data must have been read. */
void sampler_start_chain(struct sampler *sampler, int chain, struct vector *maximum);

/* Moves the next chain to its next sample, and adds a row to the trace. The potential's last
 * evaluation is there, until sampler_rest ends the turn. */
struct trajectory sampler_travel(struct sampler *sampler, double steps);
void sampler_rest(struct sampler *sampler, const struct trajectory *trajectory);

/* Sets `position` and `t`. */
void sampler_load(struct sampler *sampler, int chain, enum resting_place place);

double sampler_steps(const struct sampler *sampler);

/* The count of data, by which a step's squared error is measured. */
double sampler_data(const struct sampler *sampler);

double sampler_allowed_squared_error(const struct sampler *sampler);

void sampler_snapshot(struct sampler *sampler, const struct snapshot *snapshot);

#endif
