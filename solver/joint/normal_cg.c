#include "solver/joint/normal_cg.h"

#include "engine/vector_algebra.h"
#include "solver/joint/kernels.h"

static struct engine *engine_of(const struct normal_cg *own) { return own->inverse.engine; }

static double precondition(void *context) {
  struct normal_cg *own = context;
  mode_matrix_apply(&own->inverse, own->residual, own->preconditioned);
  if (own->improve) {
    own->improve(own->context, own->residual, own->preconditioned);
  }
  return vector_dot(engine_of(own), own->residual, own->preconditioned);
}

/* Under a preconditioner that varies, p must be made conjugate to the last one explicitly. */
static double update_direction(void *context, double beta, double *slope) {
  struct normal_cg *own = context;
  struct engine *engine = engine_of(own);
  if (own->is_flexible && beta > 0) {
    beta = -vector_dot(engine, own->preconditioned, own->image) / own->curvature;
  }
  own->slope = own->curvature = 0;
  for (int i = 0; i < own->joint->latents; i++) {
    struct normal_direction_sums sums;
    engine_sweep(engine,
                 CALL(normal_direction, &sums, part_of(own->preconditioned, i),
                      part_of(own->residual, i), part_of(own->direction, i), part_of(own->image, i),
                      .keep = beta, .at_zero = !own->joint->has_free_mean[i]));
    own->slope += sums.p_r;
    own->curvature += sums.p_q;
  }
  own->curvature += own->add_curvature(own->context, own->direction, own->image);
  *slope = own->slope;
  return own->curvature;
}

static void advance(void *context, double alpha) {
  struct normal_cg *own = context;
  own->gain = alpha * own->slope;
  own->gap = own->step = own->norm = 0;
  for (int i = 0; i < own->joint->latents; i++) {
    struct normal_step_sums sums;
    engine_sweep(engine_of(own),
                 CALL(normal_step, &sums, entry_at(own->column_norm, 0, i)->real,
                      part_of(own->direction, i), part_of(own->image, i), part_of(own->x, i),
                      part_of(own->residual, i), .step = alpha));
    own->gap += sums.r_r;
    own->step = hypot(own->step, sqrt(sums.step_squares));
    own->norm = hypot(own->norm, sqrt(sums.field_squares));
  }
}

void normal_cg_start(struct normal_cg *own) {
  own->cg = (struct cg){.system = {own, precondition, update_direction, advance}};
  vector_zero(engine_of(own), own->direction);
}

double normal_cg_reduce(struct normal_cg *own, double factor, int most_iterations) {
  normal_cg_start(own);
  vector_zero(engine_of(own), own->x);
  double first_rho = 0;
  double gain = 0;
  for (int i = 0; i < most_iterations && cg_iterate(&own->cg) == STEP_TAKEN; i++) {
    first_rho = i == 0 ? own->cg.rho : first_rho;
    gain += own->gain;
    if (own->cg.rho < factor * first_rho) {
      break;
    }
  }
  return gain;
}
