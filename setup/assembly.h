/* The parts of a run, planned together in one workspace. It serves run after run, for as long as
 * their layout is the same. */
#ifndef SETUP_ASSEMBLY_H
#define SETUP_ASSEMBLY_H

#include "inference/covariance_fit.h"
#include "inference/diagnostics.h"
#include "inference/fit.h"
#include "inference/joint/fit.h"
#include "inference/mcmc/fit.h"
#include "inference/mcmc/moments.h"
#include "inference/validation.h"
#include "model/gradient_check.h"
#include "model/points/catalogue.h"
#include "setup/layout.h"

/* The parts that the layout does not call for are zeros. */
struct assembly {
  struct layout layout;
  struct workspace workspace;
  struct posterior posterior;
  struct catalogue catalogues[MOST_SETS];
  struct minimiser *minimiser;
  struct run run;
  struct inspection inspection;
  struct estimate estimate; /* by one of the next three, or by the sampler */
  struct fit fit;
  struct covariance_fit covariance_fit;
  struct joint_fit joint_fit;
  struct marginal_vectors fit_vectors;
  struct trend_fit trend_fit;
  struct validation validation;
  struct predictions predictions;
  struct sampling sampling;
  struct sampler sampler;
  struct moments moments;
  struct diagnostics diagnostics;
  struct gradient_check gradient_check;
};

/* Lists the buffers in the workspace's arena, and allocates nothing. It must not move afterwards.
 */
void assembly_plan(struct assembly *assembly, const struct layout *layout);

static inline bool is_allocated(const struct assembly *assembly) {
  return assembly->workspace.arena.mapping;
}

/* Plans and allocates it afresh, unless it has that layout. It must start as zeros, and its
 * workspace be released in the end. */
rec_status assembly_ready(struct assembly *assembly, const struct layout *layout);

#endif
