#include "solver/linearisation.h"

#include "solver/linearisation_kernels.h"

/* In the prior's rms: how far a cell may be sent on the word of its own curvature. */
static const double reach = 1;

/* Weights whose variance is under this share of their squared mean count as uniform. */
static const double negligible_spread = 1e-3;

/* Both leave the slope by the scaled prediction in the system's data, and the curvature in its
 * noise. */
static void weigh_pointwise(struct term *system, struct evaluator *evaluator) {
  evaluator_damp(evaluator, (struct symmetric){1 / LEAST_WEIGHT, 0, 0});
  engine_sweep(
      engine_of_posterior(evaluator->posterior),
      CALL(curvature_of_damping, NULL, .damping = evaluator->damping, .curvature = system->noise));
}

static void weigh_chain(struct term *system, struct tangent *tangent) {
  static const struct kernel *const kernels[LIKELIHOOD_COUNT] = {
      [GAUSSIAN] = &weigh_gaussian_kernel, [POISSON] = &weigh_poisson_kernel};
  const struct evaluator *evaluator = tangent->evaluator;
  const struct term *term = &evaluator->posterior->term;
  tangent_update(tangent, system->data);
  engine_sweep(engine_of_posterior(evaluator->posterior),
               CALL_WITH(kernels[term->likelihood], weigh, NULL, .data = term->data,
                         .noise = term->noise, .inverse_gain = tangent->inverse_gain,
                         .curvature = system->noise, .cells = system->data,
                         .slack = evaluator->slack));
}

static void weigh_cells(struct gauss_newton *newton) {
  struct evaluator *evaluator = newton->context;
  const struct posterior *posterior = evaluator->posterior;
  struct term *system = &newton->system.term;
  if (newton->tangent) {
    weigh_chain(system, newton->tangent);
  } else {
    weigh_pointwise(system, evaluator);
  }
  struct noise_of_curvature_sums sums;
  engine_sweep(engine_of_posterior(posterior),
               CALL(noise_of_curvature, &sums, .observed = posterior->term.noise,
                    .slope = system->data, .dual = newton->dual, .noise = system->noise,
                    .caution = is_quadratic(posterior)
                                   ? 0
                                   : 1 / (reach * sqrt(posterior->prior->field_variance))));
  const double observed = posterior->term.noise_range.observed_cells;
  const double variance = sums.w / sums.w_w;
  const bool is_uniform = observed * sums.w_w < (1 + negligible_spread) * sums.w * sums.w;
  system->noise_range = (struct noise_range){.observed_cells = observed,
                                             .largest_weight = 1 / variance,
                                             .largest_variance = is_uniform ? variance : INFINITY,
                                             .hash = system->noise_range.hash + 1};
}

/* A Wiener filter's system works in the evaluator's vectors, which the tangent would need. */
void linearisation_plan(struct gauss_newton *newton, struct evaluator *evaluator) {
  static const char name[] = "preconditioner";
  const struct posterior *posterior = evaluator->posterior;
  const struct chain *chain = &posterior->term.chain;
  struct workspace *workspace = posterior->workspace;
  struct posterior *system = &newton->system;
  *system = (struct posterior){workspace, .prior = posterior->prior,
                               .term = {chain_first_stage(chain), .likelihood = GAUSSIAN},
                               .is_convex = true};
  system->term.noise = workspace_vector(workspace, name, VECTOR_CELLS);
  if (trials_are_one_pass(evaluator) && chain_components(chain) == 1) {
    system->field = evaluator->direction[0];
    system->term.data = evaluator->cell_gradient[0];
  } else {
    system->field = workspace_vector(workspace, name, VECTOR_CELLS);
    system->term.data = workspace_vector(workspace, name, VECTOR_CELLS);
    newton->tangent = tangent_plan(evaluator);
  }
  newton->weigh = weigh_cells;
  newton->context = evaluator;
  gauss_newton_plan(newton);
}
