/* The constants are empirical: docs/linear.md says what they were fitted to. */
#include "solver/cg/rivalry.h"

/* Below this the dual ends before the completion could show anything. */
static const double least_stiffness = 10;

/* The dual takes about factor stiffness^power transforms; but it solves for the observed cells
 * alone, so a few of those cannot take long. */
static const double cost_factor = 100;
static const double cost_power = 0.4;
static const double cost_of_an_iteration = 8;

/* Of that, for building patches. */
static const double share_for_patches = 0.5;

/* So that most of the usual limit on the iterations is left for the dual. */
static const double longest_trial = 30000;

/* The completion's rate means little before this many steps. */
enum { FEWEST_STEPS = 20 };

bool rivalry_opens(struct rivalry *rivalry, struct completion *completion, double stiffness) {
  if (rivalry->leader != UNTRIED || !(stiffness > least_stiffness) ||
      !completion_prepare(completion)) {
    return false;
  }
  const double observed = completion->system->minimiser.posterior->term.noise_range.observed_cells;
  rivalry->leader = COMPLETION_LEADS;
  rivalry->dual_transforms =
      fmin(fmin(cost_factor * pow(stiffness, cost_power), cost_of_an_iteration * observed),
           longest_trial);
  const double expected = completion->system->minimiser.expected_iterations;
  if (expected > 0) {
    rivalry->dual_transforms = fmin(rivalry->dual_transforms, cost_of_an_iteration * expected);
  }
  completion_build_patches(
      completion, completion_choose_side(completion, share_for_patches * rivalry->dual_transforms));
  return true;
}

void rivalry_begin(struct rivalry *rivalry, const struct wiener_system *system) {
  rivalry->first_gap = rivalry->least_gap = system->minimiser.now.gap;
}

/* The steps to come are those in which the gap would reach the tolerance at its mean rate so far.
 * That rate is often too hopeful, so half of the steps already taken count too. */
bool rivalry_goes_on(struct rivalry *rivalry, const struct completion *completion, int64_t steps,
                     double tolerance) {
  const struct iterate *now = &completion->system->minimiser.now;
  rivalry->least_gap = fmin(rivalry->least_gap, now->gap);
  const double wanted_gap = pow(tolerance * now->field_norm, 2);
  if (steps < FEWEST_STEPS || !(rivalry->least_gap > wanted_gap && wanted_gap > 0)) {
    return true;
  }
  const double gained = log(rivalry->first_gap / rivalry->least_gap);
  const double to_gain = log(rivalry->least_gap / wanted_gap);
  const double cost = (double)steps * (2 + completion->patches.transforms);
  /* The dual's cost was fitted at a tolerance of 1e-3, and grows with its logarithm. */
  const double allowed = rivalry->dual_transforms * fmax(log(tolerance) / log(1e-3), 1);
  if (cost * (to_gain + gained / 2) > allowed * gained) {
    rivalry->leader = DUAL_LEADS;
  }
  return rivalry->leader == COMPLETION_LEADS;
}

/* Other patches than before, as on other ranks, cost a few steps and no accuracy. */
void rivalry_snapshot(struct rivalry *rivalry, struct completion *completion,
                      const struct snapshot *file) {
  enum { LONGEST_SIDE = 1024 };
  rivalry->leader = (int)snapshot_count(file, "leader", rivalry->leader, DUAL_LEADS);
  SNAPSHOT_NUMBERS(file, "rivalry", &rivalry->dual_transforms, &rivalry->first_gap,
                   &rivalry->least_gap);
  const int64_t side = snapshot_count(file, "patch_side", completion->patches.side, LONGEST_SIDE);
  if (file->loads && rivalry->leader == COMPLETION_LEADS) {
    struct engine *engine = engine_of_system(completion->system);
    const int64_t ffts = engine->ffts;
    completion_prepare(completion);
    completion_build_patches(completion, side);
    engine->ffts = ffts;
  }
}
