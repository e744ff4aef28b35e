#include "inference/scoring.h"

/* ---- The prior ---- */

static const double slope_wander = 6;  /* the rms change of d ln P / d ln k over one e-fold */
static const double level_wander = 15; /* and of ln P from the start, for data without a signal */
static const double half_known = 2;    /* the information on ln P that halves the first */

/* ---- The step ---- */

/* Scoring can ask for a negative power, so no step divides one by more than these. Nor does a near
 * step multiply one by more. */
static const double widest_rough_factor = 10;
static const double widest_near_factor = 4;

/* The traces are too rough to scale the information by more than these. */
static const double least_scaling = 0.5;
static const double most_scaling = 5;

/* A step that reverses has overshot, so the next is shortened, but to no less than this. */
static const double shortest_share = 0.2;

/* Newton's method finds the step, in strides of bounded length. */
enum { MOST_STRIDES = 200 };
static const double longest_stride = 0.25;
static const double last_stride = 1e-9;

/* Rough solves can leave the information just short of positive. More of its diagonal cures that:
 * this share at first, and twice as much at each attempt. */
static const double first_ridge = 0.01;
enum { MOST_RIDGES = 12 };

/* Less information than this is as good as none. */
static const double least_information = 0.01;

/* The slopes of ln L and of ln prior, and the matrices by which each falls. */
struct local_model {
  int count;
  double gradient[MOST_ROWS], prior_gradient[MOST_ROWS];
  struct matrix information, prior_curvature;
};

/* The inverse of the information plus the prior's curvature. It may add a ridge to the first. */
static bool find_covariance(struct local_model *model, struct matrix *covariance) {
  for (int attempt = 0; attempt <= MOST_RIDGES; attempt++) {
    struct matrix curvature = model->information;
    for (int i = 0; i < model->count; i++) {
      for (int j = 0; j < model->count; j++) {
        curvature.at[i][j] += model->prior_curvature.at[i][j];
      }
    }
    if (matrix_invert(&curvature, model->count, covariance)) {
      return true;
    }
    for (int i = 0; i < model->count; i++) {
      model->information.at[i][i] = fabs(curvature.at[i][i]) * (1 + ldexp(first_ridge, attempt)) -
                                    model->prior_curvature.at[i][i];
    }
  }
  return false;
}

/* 1 / variance of each unknown, with the others free. */
static void find_known(const struct matrix *information, int count, double *known) {
  struct local_model model = {count, .information = *information};
  for (int i = 0; i < count; i++) {
    model.prior_curvature.at[i][i] = 1 / pow(level_wander, 2);
  }
  struct matrix covariance;
  const bool is_positive = find_covariance(&model, &covariance);
  for (int i = 0; i < count; i++) {
    known[i] = is_positive ? 1 / covariance.at[i][i] : 0;
  }
}

double scoring_coupling(const struct scoring *scoring, const struct slopes *slopes, int unknowns) {
  double supposed[MOST_ROWS];
  double measured[MOST_ROWS];
  find_known(&slopes->fisher, unknowns, supposed);
  find_known(&scoring->information, unknowns, measured);
  double sum = 0;
  for (int i = 0; i < unknowns; i++) {
    sum += log((supposed[i] + least_information) / (measured[i] + least_information));
  }
  return exp(sum / unknowns);
}

static double prior_share(double information) { return 1 / (1 + pow(information / half_known, 2)); }

/* -2 ln prior = integral of (ln P)''^2 d ln k / slope_wander^2, and a weak term for the distance
 * from the start. The first fades where the data measure all three of its nodes. */
static void add_prior(struct local_model *model, const struct scoring *scoring, const double *log_k,
                      const double *known) {
  for (int i = 0; i < model->count; i++) {
    model->prior_gradient[i] -= scoring->moved[i] / pow(level_wander, 2);
    model->prior_curvature.at[i][i] += 1 / pow(level_wander, 2);
  }
  for (int first = 0; first + 2 < scoring->nodes; first++) {
    const double left = 1 / (log_k[first + 1] - log_k[first]);
    const double right = 1 / (log_k[first + 2] - log_k[first + 1]);
    const double least_known = fmin(fmin(known[first], known[first + 1]), known[first + 2]);
    const double weight =
        2 / (log_k[first + 2] - log_k[first]) / pow(slope_wander, 2) * prior_share(least_known);
    const double taps[] = {left, -left - right, right};
    for (int i = 0; i < 3; i++) {
      for (int j = 0; j < 3; j++) {
        model->prior_curvature.at[first + i][first + j] += weight * taps[i] * taps[j];
        model->prior_gradient[first + i] -=
            weight * taps[i] * taps[j] * (scoring->start[first + j] + scoring->moved[first + j]);
      }
    }
  }
}

/* Where the data allow a factor of 0, the likelihood is greatest there, and the error of a
 * logarithm says nothing. A prior that is flat in the factor puts the maximum about one error above
 * 0. It adds 1/2 to the slope in the logarithm of the square, and as much to the curvature there.
 * It fades where the data measure the factor, which then stays the likelihood's own. */
static double flat_prior(double variance) { return prior_share(1 / variance) / 2; }

/* The measured information is quadratic in the data, so it is too large where they exceed the
 * model, and too small where they fall short. Scoring needs the information that the model expects.
 */
static void scale_to_model(struct local_model *model, const struct slopes *slopes) {
  for (int i = 0; i < model->count; i++) {
    const double of_data = slopes->half_trace[i] + slopes->gradient[i];
    const double ratio = of_data > 0 ? slopes->half_trace[i] / of_data : 1;
    const double scale = sqrt(fmin(fmax(ratio, least_scaling), most_scaling));
    for (int j = 0; j < model->count; j++) {
      model->information.at[i][j] *= scale;
      model->information.at[j][i] *= scale;
    }
  }
}

/* K is linear in the factors f = exp(change), so scoring gives ln L the slope g - F (f - 1) in
 * them, and f times that in their logarithms. Where it is positive the f is left out: it would make
 * the model convex, with further maxima. Returns the slope with the prior's, and sets its fall. */
static double slope_after(const struct local_model *model, const double *change,
                          const double *factor, int i, double *fall) {
  double slope = model->gradient[i];
  double prior_slope = model->prior_gradient[i];
  for (int j = 0; j < model->count; j++) {
    slope -= model->information.at[i][j] * (factor[j] - 1);
    prior_slope -= model->prior_curvature.at[i][j] * change[j];
  }
  const double scale = slope > 0 ? 1 : factor[i];
  for (int j = 0; j < model->count; j++) {
    fall[j] = scale * model->information.at[i][j] * factor[j] + model->prior_curvature.at[i][j];
  }
  fall[i] += fmax(0, -scale * slope);
  return scale * slope + prior_slope;
}

/* To where each slope is 0, or holds its unknown against a bound. */
static bool climb(const struct local_model *model, double lowest, double highest, double *change) {
  double longest = INFINITY;
  for (int strides = 0; strides < MOST_STRIDES && longest > last_stride; strides++) {
    double factor[MOST_ROWS];
    double stride[MOST_ROWS];
    struct matrix fall;
    for (int i = 0; i < model->count; i++) {
      factor[i] = exp(change[i]);
    }
    for (int i = 0; i < model->count; i++) {
      stride[i] = slope_after(model, change, factor, i, fall.at[i]);
      if (stride[i] < 0 ? change[i] <= lowest : change[i] >= highest) {
        stride[i] = 0;
        memset(fall.at[i], 0, sizeof fall.at[i]);
        fall.at[i][i] = 1;
      }
    }
    if (!matrix_solve(&fall, model->count, stride)) {
      return false;
    }
    longest = 0;
    for (int i = 0; i < model->count; i++) {
      longest = fmax(longest, fabs(stride[i]));
    }
    for (int i = 0; i < model->count; i++) {
      const double further = change[i] + stride[i] / fmax(1, longest / longest_stride);
      change[i] = fmin(fmax(further, lowest), highest);
    }
  }
  return true;
}

/* A secant along the previous step tells which share of it would have been right. */
static void temper(struct scoring *scoring, int count, struct scoring_step *step) {
  double along = 0;
  double before = 0;
  double now = 0;
  for (int i = 0; i < count; i++) {
    along += step->change[i] * scoring->previous[i] / step->covariance.at[i][i];
    now += step->change[i] * step->change[i] / step->covariance.at[i][i];
    before += scoring->previous[i] * scoring->previous[i] / step->covariance.at[i][i];
  }
  step->shrinkage = before > 0 ? sqrt(now / before) : NAN;
  const double right_share = along < before ? scoring->share * before / (before - along) : 1;
  scoring->share = before > 0 ? fmin(fmax(right_share, shortest_share), 1) : 1;
  for (int i = 0; i < count; i++) {
    scoring->previous[i] = scoring->is_near ? step->change[i] : 0;
    step->change[i] *= scoring->share;
    step->length = fmax(step->length, fabs(step->change[i]));
  }
}

void scoring_find_step(struct scoring *scoring, const struct marginal *marginal,
                       const struct slopes *slopes, struct scoring_step *step) {
  const int count = marginal->unknowns;
  struct local_model model = {count, .information =
                                         scoring->is_near ? scoring->information : slopes->fisher};
  double known[MOST_ROWS] = {0};
  for (int i = 0; i < count; i++) {
    model.gradient[i] = slopes->gradient[i];
    known[i] = slopes->fisher.at[i][i];
  }
  if (marginal->uses_mocks) {
    find_known(&scoring->information, count, known);
  }
  add_prior(&model, scoring, marginal->nodes.log_k, known);
  *step = (struct scoring_step){.size = NAN};
  if (!find_covariance(&model, &step->covariance)) {
    return;
  }
  struct local_model with_flat_priors = model;
  for (int i = scoring->nodes; i < count; i++) {
    model.prior_gradient[i] += flat_prior(step->covariance.at[i][i]);
    with_flat_priors.prior_curvature.at[i][i] += flat_prior(step->covariance.at[i][i]);
  }
  if (scoring->is_near) {
    scale_to_model(&model, slopes);
  }
  struct matrix covariance;
  const double bound = log(scoring->is_near ? widest_near_factor : widest_rough_factor);
  if (!find_covariance(&with_flat_priors, &covariance) ||
      !climb(&model, -bound, scoring->is_near ? bound : INFINITY, step->change)) {
    return;
  }
  step->size = 0;
  for (int i = 0; i < count; i++) {
    step->size = fmax(step->size, fabs(step->change[i]) / sqrt(covariance.at[i][i]));
  }
  temper(scoring, count, step);
}
