#include "inference/mcmc/mixing.h"

#include "inference/mcmc/layout.h"

#include <math.h>
#include <stdlib.h>

struct ranked {
  double value;
  int64_t place;
};

/* The first and the last half of each chain, one after another. */
struct halves {
  int count;
  int64_t length;
  double *scores;
  double means[2 * MOST_CHAINS];
  double within, pooled; /* variances: the mean of the halves', and that plus their means' */
};

static int by_value(const void *a, const void *b) {
  const double left = ((const struct ranked *)a)->value;
  const double right = ((const struct ranked *)b)->value;
  return (left > right) - (left < right);
}

/* By Newton's method, which from 0 never overshoots. */
static double normal_quantile(double share) {
  double z = 0;
  double change = 1;
  while (fabs(change) > 1e-9) {
    change = (erfc(-z * M_SQRT1_2) / 2 - share) * sqrt(2 * M_PI) * exp(z * z / 2);
    z -= change;
  }
  return z;
}

/* Blom's normal scores. Equal values share the mean of their ranks. */
static void score(struct ranked *ranked, struct halves *halves) {
  const int64_t total = halves->count * halves->length;
  qsort(ranked, (size_t)total, sizeof *ranked, by_value);
  for (int64_t first = 0, end = 1; first < total; first = end++) {
    while (end < total && ranked[end].value == ranked[first].value) {
      end++;
    }
    const double rank = (double)(first + end + 1) / 2;
    const double z = normal_quantile((rank - 0.375) / ((double)total + 0.25));
    for (int64_t i = first; i < end; i++) {
      halves->scores[ranked[i].place] = z;
    }
  }
}

/* The mean over the halves. */
static double autocovariance(const struct halves *halves, int64_t lag) {
  double sum = 0;
  for (int half = 0; half < halves->count; half++) {
    const double *z = halves->scores + half * halves->length;
    for (int64_t i = lag; i < halves->length; i++) {
      sum += (z[i] - halves->means[half]) * (z[i - lag] - halves->means[half]);
    }
  }
  return sum / (double)(halves->count * halves->length);
}

static double split_r_hat(struct halves *halves) {
  const double length = (double)halves->length;
  double mean = 0;
  for (int half = 0; half < halves->count; half++) {
    halves->means[half] = 0;
    for (int64_t i = 0; i < halves->length; i++) {
      halves->means[half] += halves->scores[half * halves->length + i] / length;
    }
    mean += halves->means[half] / halves->count;
  }
  halves->pooled = autocovariance(halves, 0);
  halves->within = halves->pooled * length / (length - 1);
  for (int half = 0; half < halves->count; half++) {
    halves->pooled += pow(halves->means[half] - mean, 2) / (halves->count - 1);
  }
  return sqrt(halves->pooled / halves->within);
}

static double autocorrelation(const struct halves *halves, int64_t lag) {
  return lag == 0 ? 1 : 1 - (halves->within - autocovariance(halves, lag)) / halves->pooled;
}

/* Geyer's sum: of pairs of lags, for as long as they are positive, and made to fall. */
static double effective_samples(const struct halves *halves) {
  const double total = (double)(halves->count * halves->length);
  double time = -1;
  double last_pair = INFINITY;
  for (int64_t lag = 0;; lag += 2) {
    const double even = autocorrelation(halves, lag);
    const double pair = even + autocorrelation(halves, lag + 1);
    if (!(pair > 0) || lag + 4 >= halves->length) {
      return total / fmax(time + fmax(even, 0), 1 / log10(total));
    }
    last_pair = fmin(last_pair, pair);
    time += 2 * last_pair;
  }
}

/* The distance from the median shows chains that differ in their width. */
struct mixing mixing_of(const double *values, int64_t rows, int chains, void *scratch) {
  _Static_assert(sizeof(struct ranked) + sizeof(double) == MIXING_BYTES_FOR_A_ROW, "the scratch");
  const int64_t draws = rows / chains;
  if (draws < FEWEST_DRAWS_TO_JUDGE) {
    return (struct mixing){NAN, NAN};
  }
  struct ranked *ranked = scratch;
  struct halves halves = {2 * chains, draws / 2, .scores = (double *)(ranked + rows)};
  const int64_t total = halves.count * halves.length;
  for (int64_t place = 0; place < total; place++) {
    const int64_t half = place / halves.length;
    const int64_t draw = place % halves.length + half % 2 * (draws - halves.length);
    ranked[place] = (struct ranked){values[draw * chains + half / 2], place};
  }
  score(ranked, &halves);
  const double of_bulk = split_r_hat(&halves);
  if (isnan(of_bulk)) {
    return (struct mixing){NAN, NAN};
  }
  const double effective = effective_samples(&halves);

  const double median = (ranked[total / 2 - 1].value + ranked[total / 2].value) / 2;
  for (int64_t i = 0; i < total; i++) {
    ranked[i].value = fabs(ranked[i].value - median);
  }
  score(ranked, &halves);
  return (struct mixing){fmax(of_bulk, split_r_hat(&halves)), effective};
}
