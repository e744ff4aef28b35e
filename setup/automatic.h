/* What a run is to work out from the data. */
#ifndef SETUP_AUTOMATIC_H
#define SETUP_AUTOMATIC_H

#include "setup/request.h"

/* Those that were asked for by name, and under "auto" all that the problem allows. */
struct automatic {
  bool sigma, padding, anisotropy;
  int trend_degree;       /* 0 for none */
  bool trend_is_optional; /* and so dropped unless it is significant */
  bool validates;
};

/* The options may be others than the request's, to try them. */
struct automatic automatic_for(const struct request *request, const struct options *options,
                               enum purpose purpose);

/* For one set, where `sigma` is for any. */
bool estimates_sigma(const struct request *set, enum purpose purpose);

/* For a scalar map: whether inference/covariance_fit.h does the fit, and not inference/fit.h. */
static inline bool fits_covariance(const struct automatic *automatic) {
  return automatic->sigma || automatic->anisotropy;
}

/* Of the spectrum, or of anything else. */
bool wants_fit(const struct request *request, enum purpose purpose);

int64_t most_padding_of_sets(const struct request *request, int axis);

/* The caller's grid, padded and divided among the ranks. Until the data have decided a padding, it
 * has the most that they could ask. */
rec_status grid_of_request(const struct request *request, enum purpose purpose, struct grid *grid);

/* Sets each problem's grid, model and trend from the options. */
rec_status state_problem(struct request *request, enum purpose purpose);

#endif
