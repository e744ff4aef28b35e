#include "model/intake_loops.h"

#include "base/grid.h"

/* Each has a tally of its own. */
enum { LANES = 32 };

INLINE void take_in_cell(const struct intake *intake, const struct given_cells *given, int64_t i,
                         real *data, real *variance, double *lane) {
  const struct admission admission = admit(intake, given->data[i], given->noise[i], given->mask[i]);
  data[i] = (real)add_to_tally(lane, LANES, intake, given->first + i, admission);
  variance[i] = (real)admission.variance;
}

INLINE void take_in_by_lanes(struct intake intake, enum noise_kind kind, struct given_cells given,
                             real *data, real *variance, double *lanes) {
  intake.noise_kind = kind;
  for (int64_t at = 0; at < given.count; at += LANES) {
    const int64_t width = least(LANES, given.count - at);
#pragma omp simd
    for (int64_t lane = 0; lane < width; lane++) {
      take_in_cell(&intake, &given, at + lane, data, variance, lanes + lane);
    }
  }
}

static void take_in(const struct intake *intake, const struct given_cells *given, void *data,
                    void *variance, double *tally) {
  double lanes[TALLY_COUNT * LANES] = {0};
  /* With a constant kind, the loop has no branch. */
  if (intake->noise_kind == NOISE_SIGMA) {
    take_in_by_lanes(*intake, NOISE_SIGMA, *given, data, variance, lanes);
  } else if (intake->noise_kind == NOISE_VARIANCE) {
    take_in_by_lanes(*intake, NOISE_VARIANCE, *given, data, variance, lanes);
  } else {
    take_in_by_lanes(*intake, NOISE_EXPOSURE, *given, data, variance, lanes);
  }
  for (int lane = 0; lane < LANES; lane++) {
    join_tallies(tally, lanes + lane, LANES);
  }
}

/* By its bits, since a vector comparison may trap on NaN. */
INLINE bool is_finite(double value) {
  const int64_t exponent = INT64_C(0x7ff) << 52;
  int64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return (bits & exponent) != exponent;
}

static void compare(const double *truth, const void *field, int64_t count, double mean,
                    struct truth_moments *moments) {
  double known = 0;
  double sum = 0;
  double squares = 0;
  double squared_error = 0;
#pragma omp simd reduction(+ : known, sum, squares, squared_error)
  for (int64_t i = 0; i < count; i++) {
    const bool is_known = is_finite(truth[i]);
    const double centred = only_if(is_known, truth[i] - mean);
    const double error = only_if(is_known, ((const real *)field)[i] - truth[i]);
    known += only_if(is_known, 1);
    sum += centred;
    squares += centred * centred;
    squared_error += error * error;
  }
  moments->count += known;
  moments->sum += sum;
  moments->squares += squares;
  moments->squared_error += squared_error;
}

const struct intake_loops THIS_VARIANT(intake_loops) = {take_in, compare};
