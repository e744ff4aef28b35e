/* Simulations that between them take every path of a solve for several components, data sets or
 * fields, or under gravity. tests/python judges those paths against dense algebra. */
#ifndef TESTS_JOINT_JOBS_H
#define TESTS_JOINT_JOBS_H

#include "tests/sandbox.h"

struct joint_job {
  const char *shape;
  int64_t numbers;      /* in /field */
  const char *noise[2]; /* each set's flags for the simulation alone */
  const char *model[2]; /* and for the solve too */
  const char *solver;
  double transforms; /* as measured, at the default tolerance */
  const char *at;    /* the coordinates of the first set's points; NULL for a grid */
};

enum {
  NOISY_SHEAR,
  QUIET_SHEAR,
  WIDE_SHEAR,
  E_AND_B,
  BLURRED_VELOCITIES,
  BLURRED_MAP,
  TWO_TRACERS,
  CORRELATED_NOISE,
  COUNTS_AND_MAP,
  FITTED_BINS,
  STATIONS,
  RADIAL_VELOCITIES,
  CROWD_AND_CUBE,
  COUNTS_AT_POINTS,
  EVOLVED_COUNTS,
  TWO_EVOLVED_MAPS,
  JOINT_JOB_COUNT
};

enum { JOB_POINTS = 700 };

extern const struct joint_job joint_jobs[JOINT_JOB_COUNT];

struct words {
  char text[512];
};

void simulate_job(const struct joint_job *job);

/* The flags that solve the last simulation, with `more` after them. */
struct words job_words(const struct joint_job *job, const char *more);

/* The same on a GPU, with the least memory that it can do with, into gpu.h5. */
struct words at_least_budget(const struct joint_job *job, const char *more);

/* Of the dataset `name` in the first file, from that in the second. */
double difference(const char *name, const char *a, const char *b, int64_t numbers);

#endif
