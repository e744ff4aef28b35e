/* The method for the linear model in data space. It iterates on the dual, in mixed precision with
 * its refinement, and turns to the completion where the dual's preconditioner fails. */
#include "engine/basic_kernels.h"
#include "solver/cg/completion.h"
#include "solver/cg/data_space_kernels.h"
#include "solver/cg/refinement.h"
#include "solver/cg/rivalry.h"
#include "solver/cg/salvage.h"

#include <float.h>

/* Single precision is not worth its further iterations past this stiffness, or this many. */
static const double stiffness_for_double = 300;
enum { LONGEST_MIXED_SOLVE = 300 };

/* The share of the tolerance that the rounding of the data may take up. */
static const double room_for_rounding = 0.2;

enum form { DUAL_ON_TRIAL, DUAL, COMPLETION };

struct data_space {
  struct wiener_system system;
  struct dual dual;
  struct completion completion;
  struct refinement refinement; /* in mixed precision */
  struct rivalry rivalry;
  enum form form;
  int64_t steps;
  double tolerance, first_mean;
  bool field_in_buffer;
};

static struct data_space *own_of(struct minimiser *minimiser) {
  return (struct data_space *)minimiser;
}

static bool is_mixed(const struct data_space *own) {
  return is_mixed_precision(own->system.workspace);
}

/* The direction shares the field. Unless the refinement needs the data, the residual takes their
 * vector. */
static struct minimiser *plan(struct posterior *posterior, MAYBE_UNUSED int history) {
  struct data_space *own = workspace_state(posterior->workspace, sizeof *own);
  own->system = (struct wiener_system){{&data_space_method, .posterior = posterior},
                                       posterior->workspace,
                                       posterior->prior,
                                       .data = posterior->term.data,
                                       .residual = posterior->term.data,
                                       .direction = posterior->field,
                                       .noise = posterior->term.noise};
  if (is_mixed(own)) {
    workspace_plan_double(posterior->workspace);
  }
  dual_plan(&own->dual, &own->system);
  completion_plan(&own->completion, &own->system);
  if (is_mixed(own)) {
    refinement_plan(&own->refinement, &own->dual);
  }
  return &own->system.minimiser;
}

static void start(struct minimiser *minimiser, bool resume, double tolerance) {
  struct data_space *own = own_of(minimiser);
  own->system.free_mean = minimiser->posterior->free_mean;
  own->form = DUAL_ON_TRIAL;
  own->steps = 0;
  own->tolerance = tolerance;
  own->field_in_buffer = false;
  refinement_start(&own->refinement);
  if (!dual_is_ready(&own->dual)) {
    own->rivalry = (struct rivalry){0};
  }
  dual_start(&own->dual, resume, tolerance);
  own->first_mean = minimiser->now.mean;
}

static enum step_result find_dual_step(struct data_space *own) {
  own->field_in_buffer = false;
  if (is_mixed(own)) {
    refinement_go_on(&own->refinement);
  }
  return cg_find_step(&own->dual.cg);
}

static enum step_result iterate(struct minimiser *minimiser) {
  struct data_space *own = own_of(minimiser);
  const enum step_result result = find_dual_step(own);
  if (result == STEP_TAKEN) {
    cg_take_step(&own->dual.cg);
  }
  return result;
}

static bool needs_double(const struct data_space *own, double stiffness) {
  const struct prior *prior = own->system.prior;
  const double prior_norm = sqrt(prior->field_variance * (double)own->system.workspace->grid.cells);
  const double rounding = FLT_EPSILON * rounding_of_data(&own->system) * prior->gain_rms;
  return stiffness > stiffness_for_double ||
         rounding > room_for_rounding * own->tolerance * prior_norm;
}

static enum step_result begin_completion(struct data_space *own) {
  own->form = COMPLETION;
  completion_start(&own->completion);
  rivalry_begin(&own->rivalry, &own->system);
  return STEP_TAKEN;
}

/* The first step measures the stiffness, and is not taken until the form is chosen: in a stiff dual
 * it is large enough to round the data. */
static enum step_result try_dual(struct data_space *own, bool can_turn_to_double) {
  const enum step_result result = find_dual_step(own);
  if (result != STEP_TAKEN) {
    return result;
  }
  const double stiffness = 1 / own->dual.cg.alpha;
  if (can_turn_to_double && needs_double(own, stiffness)) {
    return STEP_NO_DESCENT;
  }
  if (!is_single_precision(own->system.workspace) &&
      rivalry_opens(&own->rivalry, &own->completion, stiffness)) {
    return begin_completion(own);
  }
  own->form = DUAL;
  cg_take_step(&own->dual.cg);
  return STEP_TAKEN;
}

static enum step_result iterate_completion(struct data_space *own) {
  if (rivalry_goes_on(&own->rivalry, &own->completion, STEPS_IN_AN_ITERATION * (own->steps - 1),
                      own->tolerance)) {
    return completion_iterate(&own->completion);
  }
  completion_abandon(&own->completion);
  dual_start(&own->dual, false, own->tolerance);
  own->form = DUAL;
  own->system.minimiser.now.is_provisional = true;
  return STEP_TAKEN;
}

static enum step_result iterate_freely(struct minimiser *minimiser, bool can_turn_to_double) {
  struct data_space *own = own_of(minimiser);
  own->steps++;
  minimiser->now.is_provisional = false;
  switch (own->form) {
  case DUAL_ON_TRIAL:
    return own->rivalry.leader == COMPLETION_LEADS ? begin_completion(own)
                                                   : try_dual(own, can_turn_to_double);
  case COMPLETION:
    return iterate_completion(own);
  default:
    return can_turn_to_double && own->steps > LONGEST_MIXED_SOLVE ? STEP_NO_DESCENT
                                                                  : iterate(minimiser);
  }
}

static void begin_field(struct data_space *own) {
  const struct prior_tables *tables = &own->system.prior->tables;
  struct engine *engine = engine_of_system(&own->system);
  struct field_of_solution_sums sums;
  engine_load(engine, CALL(copy_in, NULL, .source = own->system.minimiser.unknowns));
  engine_modes(engine, FILTER,
               CALL(field_of_solution, &sums, .response = tables->response, .root = tables->root));
  own->system.minimiser.now.field_norm = sqrt(sums.field_squares);
  own->field_in_buffer = true;
}

static void measure(struct minimiser *minimiser) {
  struct data_space *own = own_of(minimiser);
  if (own->form == COMPLETION) {
    completion_measure(&own->completion);
  } else if (is_mixed(own)) {
    refinement_measure(&own->refinement);
  } else {
    begin_field(own);
  }
}

static void confirm(struct minimiser *minimiser) {
  struct data_space *own = own_of(minimiser);
  if (is_mixed(own)) {
    refinement_confirm(&own->refinement);
  }
}

static void finish(struct minimiser *minimiser) {
  struct data_space *own = own_of(minimiser);
  if (own->form == COMPLETION) {
    completion_finish(&own->completion);
  } else if (is_mixed(own)) {
    refinement_finish(&own->refinement);
  } else {
    if (!own->field_in_buffer) {
      begin_field(own);
    }
    engine_store(engine_of_system(&own->system),
                 CALL(copy_out, NULL, .target = minimiser->posterior->field));
    own->field_in_buffer = false;
  }
}

static void salvage(struct minimiser *minimiser) { salvage_field(&own_of(minimiser)->system); }

/* Earlier releases knew only the dual. */
static void snapshot(struct minimiser *minimiser, const struct snapshot *file, bool goes_on) {
  struct data_space *own = own_of(minimiser);
  const bool has_form = snapshot_has(file, "form");
  own->form = has_form ? (enum form)snapshot_count(file, "form", own->form, COMPLETION) : DUAL;
  own->steps = has_form ? snapshot_count(file, "steps", own->steps, ANY_COUNT) : 0;
  if (file->holds_floats && !is_mixed(own)) {
    const struct iterate saved = minimiser->now;
    minimiser->now.mean = own->first_mean;
    resume_mixed_snapshot(&own->dual, file);
    minimiser->now.field_norm = saved.field_norm;
    return;
  }
  if (has_form) {
    rivalry_snapshot(&own->rivalry, &own->completion, file);
  }
  if (own->form == COMPLETION) {
    own->system.shift = 0;
    completion_snapshot(&own->completion, file);
  } else {
    dual_snapshot(&own->dual, file);
  }
  if (is_mixed(own)) {
    refinement_snapshot(&own->refinement, file);
  }
  snapshot_vector(file, "solution", minimiser->unknowns);
  snapshot_vector(file, "residual", own->system.residual);
  if (goes_on) {
    snapshot_vector(file, "direction", own->system.direction);
  }
}

static void residual(struct minimiser *minimiser, struct vector *out) {
  const struct wiener_system *system = &own_of(minimiser)->system;
  engine_sweep(engine_of_system(system),
               CALL(data_less_model, NULL, .residual = system->residual, .noise = system->noise,
                    .solution = minimiser->unknowns, .out = out, .shift = system->shift));
}

const struct method data_space_method = {.name = "cg",
                                         .suits = is_linear,
                                         .plan = plan,
                                         .start = start,
                                         .iterate = iterate,
                                         .iterate_freely = iterate_freely,
                                         .measure = measure,
                                         .confirm = confirm,
                                         .finish = finish,
                                         .salvage = salvage,
                                         .snapshot = snapshot,
                                         .residual = residual,
                                         .in_data_space = true,
                                         .has_mixed_precision = true,
                                         .gap_is_tight = true,
                                         .repeats_decay = true,
                                         .share_of_bound = SHARE_IN_DATA_SPACE};
