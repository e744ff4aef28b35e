#include "inference/joint/average_information.h"

#include "base/random.h"
#include "inference/joint/derivatives.h"
#include "inference/joint/scores.h"
#include "inference/joint/shared_means.h"
#include "inference/joint/surrogate.h"

/* The spectra are tried along this many random directions. A factor of 1.5 is 22% in an error. */
enum { DIRECTIONS_OF_SPECTRA = 2 };
static const double most_mismatch = 1.5;

/* It stands for the priors: less information than this decides nothing. */
static const double least_information = 0.2;

/* Solves that end early can leave F short of positive, so it gets this share of H besides. */
static const double ridge = 1e-3;

/* column = F changes. A mean's information is m' K^-1 m, without the half. */
static void apply_information(struct joint_fit *fit, const double *changes, double *column) {
  set_data_along(fit, changes, M_SQRT2);
  const struct joint_solution solution = solve_as_for_data(fit);
  memset(column, 0, sizeof(double) * (size_t)fit->count);
  add_products(fit, fit->of_data, solution, 0.5, column);
  add_products_of_means(fit, solution.y, M_SQRT2 / 2, column);
}

/* Sets `curvature` to the Cholesky factor L of H = F + the least information. */
static bool factorise_information(const struct joint_fit *fit) {
  memcpy(fit->curvature, fit->information,
         sizeof(double) * (size_t)fit->count * (size_t)fit->count);
  for (int i = 0; i < fit->count; i++) {
    *curvature_at(fit, i, i) += least_information;
  }
  return cholesky_factorise(fit->curvature, fit->count, fit->count, fit->curvature);
}

static void add_column_of_factor(const struct joint_fit *fit, int column, double weight,
                                 double *total) {
  for (int i = column; i < fit->count; i++) {
    total[i] += weight * *curvature_at(fit, i, column);
  }
}

static double *cleared_direction(const struct joint_fit *fit) {
  return memset(array_of(fit, TRIAL), 0, sizeof(double) * (size_t)fit->count);
}

struct mismatch {
  double supposed, measured;
};

/* Adds v' H v as supposed and as measured. */
static void compare_along(struct joint_fit *fit, const double *direction, struct mismatch *sums) {
  double *column = array_of(fit, SPARE);
  apply_information(fit, direction, column);
  sums->supposed += information_between(fit, direction, direction);
  for (int i = 0; i < fit->count; i++) {
    const double of_prior = least_information * direction[i] * direction[i];
    sums->supposed += of_prior;
    sums->measured += of_prior + direction[i] * column[i];
  }
}

static bool is_small(struct mismatch sums) {
  return sums.measured <= most_mismatch * sums.supposed &&
         sums.supposed <= most_mismatch * sums.measured;
}

/* H^-1 L times random signs, which scatters as the errors do. */
static const double *random_direction(const struct joint_fit *fit, int number) {
  double *direction = cleared_direction(fit);
  for (int j = 0; j < spectral_unknowns(fit); j++) {
    double pair[2];
    random_uniform_pair(0, stream_of(STREAM_HOLDOUT, DRAW_PROBE, number), j, pair);
    add_column_of_factor(fit, j, pair[0] < 0.5 ? 1 : -1, direction);
  }
  cholesky_solve(fit->curvature, fit->count, fit->count, direction);
  return direction;
}

/* The column of H^-1 that gives an unknown's error. */
static const double *direction_of_error(const struct joint_fit *fit, int unknown) {
  double *direction = cleared_direction(fit);
  direction[unknown] = 1;
  cholesky_solve(fit->curvature, fit->count, fit->count, direction);
  return direction;
}

bool information_holds_along(struct joint_fit *fit, const double *changes) {
  struct mismatch sums = {0};
  compare_along(fit, changes, &sums);
  return is_small(sums);
}

bool information_holds_for_errors(struct joint_fit *fit) {
  bool holds = factorise_information(fit);
  if (holds && fit->nodes.count > 0) {
    struct mismatch sums = {0};
    for (int i = 0; i < DIRECTIONS_OF_SPECTRA; i++) {
      compare_along(fit, random_direction(fit, i), &sums);
    }
    holds = is_small(sums);
  }
  for (int i = spectral_unknowns(fit); i < fit->count && holds; i++) {
    holds = information_holds_along(fit, direction_of_error(fit, i));
  }
  return holds;
}

/* F = (F L^-T) L'. Each column of L^-T is about one error long, so that what a solve lacks is as
 * small beside the weakest information as beside the strongest. */
bool measure_information(struct joint_fit *fit) {
  double *column = array_of(fit, SPARE);
  if (!factorise_information(fit)) {
    return false;
  }
  memset(fit->information, 0, sizeof(double) * (size_t)fit->count * (size_t)fit->count);
  for (int j = 0; j < fit->count && !fit->solver.is_cancelled; j++) {
    double *direction = cleared_direction(fit);
    add_column_of_factor(fit, j, 1, direction);
    cholesky_solve(fit->curvature, fit->count, fit->count, direction);
    apply_information(fit, direction, column);
    add_column_of_factor(fit, j, ridge, column);
    for (int i = 0; i < fit->count; i++) {
      add_column_of_factor(fit, j, column[i], information_at(fit, i, 0));
    }
  }
  for (int i = 0; i < fit->count; i++) {
    for (int j = 0; j < i; j++) {
      *information_at(fit, i, j) = *information_at(fit, j, i) =
          (*information_at(fit, i, j) + *information_at(fit, j, i)) / 2;
    }
  }
  return true;
}
