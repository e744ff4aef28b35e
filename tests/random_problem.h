/* Numbered problems for the property test. They take every model, likelihood and method in turn,
 * with no feature, each alone and each pair; all else is random. */
#ifndef TESTS_RANDOM_PROBLEM_H
#define TESTS_RANDOM_PROBLEM_H

#include "tests/dense_model.h"

/* X(name), with what the library is told in random_problem.c. */
#define FEATURES(X)                                                                                \
  X(beam)                                                                                          \
  X(wedge)                                                                                         \
  X(transfer)                                                                                      \
  X(remove_mean)                                                                                   \
  X(noise_power) X(pad) X(bias) X(free_mean) X(given_mean) X(anisotropy) X(single) X(history)

#define FEATURE_NAME(name) FEATURE_##name,
enum feature { FEATURES(FEATURE_NAME) FEATURE_COUNT };
#undef FEATURE_NAME

enum start { START_COLD, START_WARM, START_INITIAL };

struct recipe {
  const char *model; /* as the option, or "cell" or "grid" for the caller's own */
  const char *method;
  bool has_counts;
  unsigned features; /* a bit for each */
};

struct random_problem {
  struct sample sample; /* first, so that its functions can find the rest */
  struct recipe recipe;
  struct dense_model model;
  struct shape window; /* the sample's, less the padding */
  enum start start;
  double tolerance, wedge, transfer_k[3], transfer[3];
  double *truth;
};

static inline bool has(const struct recipe *recipe, enum feature feature) {
  return recipe->features >> feature & 1;
}

/* How many numbers pass before the recipes repeat. */
int count_recipes(bool linear);

/* The problem must not move afterwards. */
void problem_create(struct random_problem *problem, bool linear, int number);
void problem_free(struct random_problem *problem);

/* Replaces the data by new ones for the truth. */
void problem_observe(struct random_problem *problem);

/* Without `pads` it has the whole grid, and a mask in place of any padding. */
rec_solver *problem_solver(struct random_problem *problem, bool pads);

/* Gives the solver a grid of the sample's shape, or the part in its window. */
void problem_lend(const struct random_problem *problem, rec_solver *solver, const char *name,
                  const double *grid);

void problem_describe(const struct random_problem *problem, char *text, size_t size);

#endif
