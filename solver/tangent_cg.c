/* The tangent's system, by conjugate gradients with the preconditioner of its likeness. */
#include "solver/tangent.h"

#include "engine/vector_algebra.h"
#include "opt/cg.h"
#include "solver/cg/preconditioner.h"
#include "solver/tangent_kernels.h"

struct tangent_cg {
  struct minimiser minimiser;
  struct tangent *tangent;
  struct preconditioner preconditioner;
  struct cg cg;
  struct vector *modes, *image; /* A' p and A A' p */
  double slope;                 /* r' p */
};

static double precondition(void *context) {
  struct tangent_cg *own = context;
  return preconditioner_begin(&own->preconditioner, own->minimiser.posterior->term.data, 0);
}

static double update_direction(void *context, double beta, double *slope) {
  struct tangent_cg *own = context;
  const struct posterior *system = own->minimiser.posterior;
  struct engine *engine = engine_of_posterior(system);
  struct complete_direction_sums cells;
  preconditioner_finish(&own->preconditioner, system->term.data, 0, beta, system->field,
                        engine_store, &cells);

  struct op *first = system->term.chain.stage[0];
  first->functions->adjoint(first, position_at(&own->modes),
                            tangent_adjoint(own->tangent, system->field), &own->modes);
  tangent_apply(own->tangent, own->modes, own->image);
  *slope = own->slope = cells.p_r;
  return cells.p_noise_p + vector_dot(engine, own->modes, own->modes);
}

static void advance(void *context, double alpha) {
  struct tangent_cg *own = context;
  const struct posterior *system = own->minimiser.posterior;
  struct iterate *now = &own->minimiser.now;
  struct tangent_cg_step_sums sums;
  engine_sweep(engine_of_posterior(system),
               CALL(tangent_cg_step, &sums, .noise = system->term.noise, .direction = system->field,
                    .image = own->image, .solution = own->minimiser.unknowns,
                    .residual = system->term.data, .step = alpha));
  now->dual += alpha * own->slope;
  now->gap = sums.r_r_over_noise;
  now->chi2 = now->dual + now->gap;
}

static void start(struct minimiser *minimiser, MAYBE_UNUSED bool resume,
                  MAYBE_UNUSED double tolerance) {
  struct tangent_cg *own = (struct tangent_cg *)minimiser;
  const struct posterior *system = minimiser->posterior;
  struct engine *engine = engine_of_posterior(system);
  preconditioner_build(&own->preconditioner, own->tangent->likeness.prior, system->term.noise,
                       &system->term.noise_range);
  vector_zero(engine, minimiser->unknowns);
  vector_zero(engine, system->field);
  vector_zero(engine, own->image);
  own->cg = (struct cg){.system = {own, precondition, update_direction, advance}};
  own->slope = 0;
  minimiser->now = (struct iterate){0};
  advance(own, 0);
}

static enum step_result iterate(struct minimiser *minimiser) {
  return cg_iterate(&((struct tangent_cg *)minimiser)->cg);
}

/* The image shares the vector in which the tangent makes it. */
struct minimiser *tangent_cg_plan(struct posterior *system, struct tangent *tangent) {
  static const struct method method = {.name = "cg", .start = start, .iterate = iterate};
  struct workspace *workspace = system->workspace;
  struct tangent_cg *own = workspace_state(workspace, sizeof *own);
  own->minimiser = (struct minimiser){
      &method, system, .unknowns = workspace_vector(workspace, "preconditioner", VECTOR_CELLS)};
  own->tangent = tangent;
  own->modes = workspace_vector(workspace, "preconditioner", VECTOR_MODES);
  own->image = tangent->evaluator->cell_gradient[0];
  preconditioner_plan(&own->preconditioner, workspace);
  return &own->minimiser;
}
