#include "inference/mcmc/inertia.h"

/* The step of a difference of the forces is one standard deviation with all else held, within
 * these. The step of a difference of the deviance is a share of that. */
static const double first_step = 3e-3;
static const double longest_step = 0.1;
static const double share_for_nudge = 0.05;
static const double least_nudge = 1e-5;

/* The curvature at one point can be far under its mean, so a mass is at least this, and at least
 * this share of the last. */
static const double least_mass = 1;
static const double share_of_last = 0.5;

/* A lean of 1 makes up for a number that scales the whole signal. */
static const double steepest_lean = 1.5;

enum { SIDE = MOST_UNKNOWNS + 1, MOST_LOOSENINGS = 40 };
static const double loosening = 0.9;
static const double tightest_coupling = 0.98;

/* Far from the bulk, light unknowns would be flung into regions that they take long to leave. So
 * all get so much more mass that the largest force moves one about this far. */
static const double longest_fall = 0.3;

/* With the pull as the last coordinate. A difference that is not finite counts for nothing. Returns
 * the largest force. */
static double find_curvature(const struct inertia *inertia, struct potential *potential,
                             struct vector *y, const double *t, double (*curvature)[SIDE]) {
  const int side = potential->unknowns.count + 1;
  coordinates here = {0};
  potential_evaluate(potential, y, t, here);
  for (int i = 0; i < side; i++) {
    const double step = inertia->count > 0 ? inertia->steps[i] : first_step;
    coordinates moved;
    coordinates there = {0};
    memcpy(moved, t, sizeof moved);
    moved[i] += step;
    const bool is_finite = isfinite(potential_evaluate(potential, y, moved, there));
    for (int j = 0; j < side; j++) {
      const double half =
          is_finite && isfinite(there[j] - here[j]) ? (here[j] - there[j]) / step / 2 : 0;
      curvature[i][j] += half;
      curvature[j][i] += half;
    }
  }
  double largest = 0;
  for (int i = 0; i < side - 1; i++) {
    largest = fmax(largest, fabs(here[i]));
  }
  return largest;
}

/* Each fitted number leans so far as makes its own curvature least. */
static void choose_leans(struct potential *potential, double (*curvature)[SIDE]) {
  const int pull = potential->unknowns.count;
  for (int i = 0; i < potential->unknowns.first_node && curvature[pull][pull] > 0; i++) {
    potential->lean[i] =
        fmin(fmax(curvature[i][pull] / curvature[pull][pull], -steepest_lean), steepest_lean);
  }
  const double *lean = potential->lean;
  for (int i = 0; i < pull; i++) {
    for (int j = 0; j < pull; j++) {
      curvature[i][j] += lean[i] * lean[j] * curvature[pull][pull] - lean[i] * curvature[pull][j] -
                         lean[j] * curvature[i][pull];
    }
  }
}

static bool factorise_with(struct inertia *inertia, double (*curvature)[SIDE], double coupling,
                           double ballast) {
  const int count = inertia->count;
  for (int row = 0; row < count; row++) {
    for (int column = 0; column < count; column++) {
      inertia->root[row * count + column] =
          row == column ? inertia->diagonal[row] + ballast : coupling * curvature[row][column];
    }
  }
  return cholesky_factorise(inertia->root, count, count, inertia->root);
}

/* At one point the curvature need not be positive. Its couplings are then loosened, to a step short
 * of the edge where some direction would have almost no mass. */
static void factorise(struct inertia *inertia, double (*curvature)[SIDE], double ballast) {
  int rounds = 0;
  while (rounds < MOST_LOOSENINGS &&
         !factorise_with(inertia, curvature, pow(loosening, rounds), ballast)) {
    rounds++;
  }
  const double coupling = rounds == 0 ? tightest_coupling : pow(loosening, rounds + 1);
  factorise_with(inertia, curvature, rounds < MOST_LOOSENINGS ? coupling : 0, ballast);
}

int inertia_measure(struct inertia *inertia, struct potential *potential, struct vector *y,
                    const double *t, bool is_far) {
  const int count = potential->unknowns.count;
  double curvature[SIDE][SIDE] = {{0}};
  const double largest_force = find_curvature(inertia, potential, y, t, curvature);
  for (int i = 0; i <= count; i++) {
    inertia->steps[i] = fmin(1 / sqrt(fabs(curvature[i][i])), longest_step);
    potential->nudge[i] = fmax(share_for_nudge * inertia->steps[i], least_nudge);
  }
  choose_leans(potential, curvature);
  for (int i = 0; i < count; i++) {
    const double earlier = inertia->count > 0 ? share_of_last * inertia->diagonal[i] : 0;
    inertia->diagonal[i] = fmax(fabs(curvature[i][i]) + least_mass, earlier);
  }
  inertia->count = count;
  factorise(inertia, curvature, is_far ? largest_force / longest_fall : 0);
  return count + 2;
}

double inertia_kick(const struct inertia *inertia, const double *forces, double step,
                    double *speeds) {
  coordinates accelerations;
  memcpy(accelerations, forces, sizeof accelerations);
  cholesky_solve(inertia->root, inertia->count, inertia->count, accelerations);
  double squares = 0;
  for (int i = 0; i < inertia->count; i++) {
    squares += forces[i] * accelerations[i];
    speeds[i] += step * accelerations[i];
  }
  return squares;
}

void inertia_add_noise(const struct inertia *inertia, const double *white, double size,
                       double *speeds) {
  coordinates momenta = {0};
  for (int i = 0; i < inertia->count; i++) {
    for (int j = 0; j <= i; j++) {
      momenta[i] += inertia->root[i * inertia->count + j] * white[j];
    }
  }
  inertia_kick(inertia, momenta, size, speeds);
}
