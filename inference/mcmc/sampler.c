#include "inference/mcmc/sampler.h"

#include "engine/vector_algebra.h"

static const double first_step = 0.3;
static const double fewest_steps = 3;
static const double most_steps = 500;

/* A cell's bias follows the error for each datum. An unknown is measured by all the data together,
 * so its bias follows the error of the whole step. */
static const double usual_step_error = 0.04;
static const double whole_error = 0.5;
static const double whole_error_if_convex = 4;

/* U at a sample lies about half the dimensions above its least. A start may have this many times
 * that, and is halved at most so often. */
static const double highest_start = 4;
enum { MOST_HALVINGS = 12 };

void sampler_plan(struct sampler *sampler, struct posterior *posterior,
                  const struct mcmc_layout *layout, struct vector *fields) {
  static const char name[] = "chains";
  struct workspace *workspace = posterior->workspace;
  struct potential *potential = &sampler->potential;
  potential_plan(potential, posterior, layout);
  sampler->position = workspace_vector_like(workspace, name, potential->force);
  sampler->velocity = workspace_vector_like(workspace, name, potential->force);
  sampler->fields = fields;
  metric_plan(&sampler->metric, posterior, parts_in(potential->force), potential->firmness);
  if (layout->has_unknowns) {
    sampler->sum_of_x = workspace_vector_like(workspace, name, potential->force);
  }
  for (int i = 0; i < greatest(layout->chains, 1) * RESTING_PLACES; i++) {
    struct vector *place = workspace_vector_like(workspace, name, potential->force);
    for (int part = 0; part < parts_in(place); part++) {
      part_of(place, part)->is_seldom_used = true;
    }
    sampler->resting[i / RESTING_PLACES][i % RESTING_PLACES] = place;
  }
  trace_plan(&sampler->trace, potential, greatest(layout->samples, MOST_ROWS_OF_A_FIT));
  arena_request(&workspace->arena, name, sizeof *sampler->numbers, (void **)&sampler->numbers);
}

static struct engine *engine_of(const struct sampler *sampler) {
  return engine_of_posterior(sampler->potential.posterior);
}

void sampler_begin(struct sampler *sampler, const struct estimate *estimate,
                   struct problem *problem, int chains, struct draw draw, double step_error) {
  potential_begin(&sampler->potential, estimate, problem);
  metric_begin(&sampler->metric);
  trace_begin(&sampler->trace, chains);
  memset(sampler->numbers, 0, sizeof *sampler->numbers);
  memset(sampler->sum_of_t, 0, sizeof sampler->sum_of_t);
  sampler->draw = draw;
  sampler->step_error = step_error;
  sampler->control = step_control_begin(first_step);
  sampler->is_warming_up = true;
  sampler->is_near = false;
  sampler->window = 0;
  sampler->distance = INFINITY;
  sampler->duration = sampler->squared_errors = 0;
  sampler->uniforms = sampler->summed = sampler->divergences = sampler->steps = 0;
}

static double dimensions_of(const struct sampler *sampler) {
  return cells_of(sampler->potential.posterior) * parts_in(sampler->position);
}

double sampler_data(const struct sampler *sampler) {
  return fmin(sampler->potential.posterior->term.observation.tally[CELL_OBSERVED],
              dimensions_of(sampler));
}

double sampler_allowed_squared_error(const struct sampler *sampler) {
  const double data = sampler_data(sampler);
  if (sampler->step_error > 0) {
    return data * pow(sampler->step_error, 2);
  }
  const double for_field = data * pow(usual_step_error, 2);
  return sampler->is_near && sampler->potential.unknowns.count > 0
             ? fmin(for_field, pow(sampler->potential.posterior->is_convex ? whole_error_if_convex
                                                                           : whole_error,
                                   2))
             : for_field;
}

double sampler_steps(const struct sampler *sampler) {
  return fmin(fmax(sampler->duration / sampler->control.step, fewest_steps), most_steps);
}

/* ---- The dynamics ---- */

static int moving_unknowns(const struct sampler *sampler) {
  return sampler->numbers->inertia.count;
}

static double evaluate(void *context) {
  struct sampler *own = context;
  own->gradients++;
  return potential_evaluate(&own->potential, own->position, own->t,
                            moving_unknowns(own) > 0 ? own->forces : NULL);
}

static void add_to_sums(struct sampler *own) {
  if (own->summed == 0) {
    vector_zero(engine_of(own), own->sum_of_x);
  }
  vector_add(engine_of(own), own->sum_of_x, 1, own->potential.x, own->sum_of_x);
  for (int i = 0; i < own->potential.unknowns.count; i++) {
    own->sum_of_t[i] += own->t[i];
  }
  own->summed++;
}

static struct kick kick(void *context, double step) {
  struct sampler *own = context;
  struct vector *force = own->potential.force;
  struct kick kick = {.power = vector_dot(engine_of(own), own->velocity, force)};
  for (int i = 0; i < moving_unknowns(own); i++) {
    kick.power += own->speeds[i] * own->forces[i];
    own->potential.nudge[i] *= -1; /* so that the errors of one-sided differences cancel */
  }
  kick.force_squares = metric_kick(&own->metric, force, step, own->is_warming_up, own->velocity) +
                       inertia_kick(&own->numbers->inertia, own->forces, step, own->speeds);
  if (own->is_warming_up && own->sum_of_x) {
    add_to_sums(own);
  }
  return kick;
}

static void drift(void *context, double step) {
  struct sampler *own = context;
  vector_add(engine_of(own), own->position, step, own->velocity, own->position);
  for (int i = 0; i < moving_unknowns(own); i++) {
    own->t[i] += step * own->speeds[i];
  }
}

static void refresh(void *context, double kept) {
  struct sampler *own = context;
  const double size = sqrt(1 - kept * kept);
  vector_scale(engine_of(own), kept, own->velocity);
  metric_add_noise(&own->metric, own->draw, size, own->velocity);

  coordinates white = {0};
  random_loops_for(PRECISION_DOUBLE, engine_of(own)->settings.instructions)
      ->normals(own->draw.seed,
                stream_of(STREAM_PARAMETER_VELOCITY, own->draw.kind, own->draw.number), 0,
                moving_unknowns(own), white);
  for (int i = 0; i < moving_unknowns(own); i++) {
    own->speeds[i] = kept > 0 ? kept * own->speeds[i] : 0;
  }
  inertia_add_noise(&own->numbers->inertia, white, size, own->speeds);
  own->draw.number++;
}

static double uniform(void *context) {
  struct sampler *own = context;
  double pair[2];
  random_uniform_pair(own->draw.seed, stream_of(STREAM_TRAJECTORY, own->draw.kind, 0),
                      own->uniforms++, pair);
  return pair[0];
}

/* ---- Turns ---- */

void sampler_load(struct sampler *sampler, int chain, enum resting_place place) {
  memcpy(sampler->t, sampler->numbers->resting[chain][place], sizeof sampler->t);
  potential_from_whitened(&sampler->potential, sampler->resting[chain][place], sampler->t,
                          sampler->position);
}

static void store(struct sampler *sampler, int chain, enum resting_place place) {
  memcpy(sampler->numbers->resting[chain][place], sampler->t, sizeof sampler->t);
  potential_to_whitened(&sampler->potential, sampler->position, sampler->t,
                        sampler->resting[chain][place]);
}

void sampler_start_chain(struct sampler *sampler, int chain, struct vector *maximum) {
  struct engine *engine = engine_of(sampler);
  struct vector *position = sampler->position;
  memset(sampler->t, 0, sizeof sampler->t);
  vector_copy(engine, maximum, position);
  const double highest = evaluate(sampler) + highest_start * dimensions_of(sampler) / 2;
  struct vector *offset = sampler->resting[chain][AT_SAMPLE];
  vector_add(engine, offset, -1, maximum, offset);
  bool is_found = false;
  for (int halvings = 0; halvings <= MOST_HALVINGS && !is_found; halvings++) {
    vector_add(engine, maximum, exp2(-halvings), offset, position);
    is_found = evaluate(sampler) <= highest;
  }
  if (!is_found) {
    vector_copy(engine, maximum, position);
  }
  store(sampler, chain, AT_SAMPLE);
  store(sampler, chain, UNDER_WAY);
}

struct trajectory sampler_travel(struct sampler *sampler, double steps) {
  const struct dynamics dynamics = {sampler, dimensions_of(sampler), evaluate, kick, drift, refresh,
                                    uniform};
  const int chain = (int)(sampler->trace.rows % sampler->trace.chains);
  sampler_load(sampler, chain, UNDER_WAY);
  const struct trajectory trajectory = langevin_travel(&dynamics, sampler->control.step, steps);
  if (trajectory.outcome != ARRIVED) {
    sampler->divergences++;
    sampler_load(sampler, chain, AT_SAMPLE);
    evaluate(sampler);
  }
  potential_show(&sampler->potential, sampler->fields);
  trace_add(&sampler->trace, sampler->t, sampler->fields);
  return trajectory;
}

void sampler_rest(struct sampler *sampler, const struct trajectory *trajectory) {
  const int chain = (int)((sampler->trace.rows - 1) % sampler->trace.chains);
  if (trajectory->outcome == ARRIVED) {
    store(sampler, chain, AT_SAMPLE);
    drift(sampler, sampler->control.step / 2);
  }
  store(sampler, chain, UNDER_WAY);
}

/* ---- Checkpoints ---- */

static void snapshot_unknowns(struct sampler *own, const struct snapshot *snapshot) {
  struct potential *potential = &own->potential;
  struct inertia *inertia = &own->numbers->inertia;
  const int count = potential->unknowns.count;
  inertia->count = snapshot_count(snapshot, "moving", inertia->count > 0, 1) ? count : 0;
  own->summed = snapshot_count(snapshot, "summed", own->summed, ANY_COUNT);
  snapshot_array(snapshot, "mass_root", inertia->root, (int64_t)count * count);
  snapshot_array(snapshot, "masses", inertia->diagonal, count);
  snapshot_array(snapshot, "mass_steps", inertia->steps, count + 1);
  snapshot_array(snapshot, "lean", potential->lean, count);
  snapshot_array(snapshot, "reference", potential->reference, count);
  snapshot_array(snapshot, "nudge", potential->nudge, count);
  snapshot_array(snapshot, "sum_of_t", own->sum_of_t, count);
  snapshot_vector(snapshot, "sum_of_x", own->sum_of_x);
  snapshot_vector(snapshot, "centre", potential->centre);
  for (int i = 0; i < own->trace.chains * RESTING_PLACES; i++) {
    snapshot_numbered_array(snapshot, "unknowns", i,
                            own->numbers->resting[i / RESTING_PLACES][i % RESTING_PLACES], count);
  }
}

void sampler_snapshot(struct sampler *sampler, const struct snapshot *snapshot) {
  struct step_control *control = &sampler->control;
  int64_t *const counts[] = {&sampler->draw.number, &sampler->uniforms, &sampler->gradients,
                             &sampler->divergences, &sampler->steps,    &engine_of(sampler)->ffts};
  static const char *const names[] = {"refreshes",   "uniforms", "gradients",
                                      "divergences", "steps",    "ffts"};
  for (int i = 0; i < COUNT_OF(counts); i++) {
    *counts[i] = snapshot_count(snapshot, names[i], *counts[i], ANY_COUNT);
  }
  sampler->is_warming_up = snapshot_count(snapshot, "warming_up", sampler->is_warming_up, 1);
  sampler->is_near = snapshot_count(snapshot, "near", sampler->is_near, 1);
  sampler->window = (int)snapshot_count(snapshot, "window", sampler->window, INT16_MAX);
  SNAPSHOT_NUMBERS(snapshot, "tuning", &control->step, &control->ceiling, &control->error_weight,
                   &control->errors, &sampler->duration, &sampler->distance,
                   &sampler->squared_errors);
  for (int i = 0; i < sampler->trace.chains * RESTING_PLACES; i++) {
    snapshot_numbered_vector(snapshot, "position", i,
                             sampler->resting[i / RESTING_PLACES][i % RESTING_PLACES]);
  }
  if (sampler->sum_of_x) {
    snapshot_unknowns(sampler, snapshot);
  }
  metric_snapshot(&sampler->metric, snapshot);
  trace_snapshot(&sampler->trace, snapshot);
}
