#include "model/gravity/perturbation.h"

#include "engine/basic_kernels.h"
#include "engine/vector_algebra.h"

static const double second_order_growth = 3.0 / 7;

#define ROOT_OF_A_TWELFTH 0.28867513459481288225

/* A map has the first two, since it lacks the middle axis. */
static const struct tide tides[] = {
    {.diagonal = {0.5, 0, -0.5}},
    {.cross = {0, 1, 0}},
    {.diagonal = {ROOT_OF_A_TWELFTH, -2 * ROOT_OF_A_TWELFTH, ROOT_OF_A_TWELFTH}},
    {.cross = {1, 0, 0}},
    {.cross = {0, 0, 1}}};

static bool is_cube(const struct perturbation *own) { return own->engine->grid->n[1] > 1; }
static int tide_count(const struct perturbation *own) { return is_cube(own) ? COUNT_OF(tides) : 2; }
static double share_of_square(const struct perturbation *own) {
  return is_cube(own) ? 1.0 / 3 : 0.25;
}

void perturbation_plan(struct perturbation *own, struct workspace *workspace, int order,
                       const char *name) {
  *own = (struct perturbation){&workspace->engine, .order = order};
  own->field = own->first = own->second = workspace_vector(workspace, name, VECTOR_MODES);
  if (order == 2) {
    own->first = workspace_vector(workspace, name, VECTOR_MODES);
    own->second = workspace_vector(workspace, name, VECTOR_MODES);
  }
}

void perturbation_prepare(struct perturbation *own, double field_unit, double length_unit) {
  const struct grid *grid = own->engine->grid;
  own->field_unit = field_unit;
  own->fundamental = (struct triple){grid_fundamental(grid, 0) * length_unit,
                                     grid_fundamental(grid, 1) * length_unit,
                                     grid_fundamental(grid, 2) * length_unit};
}

#define AT(position)                                                                               \
  .origin = (position).origin[0], .direction = (position).direction[0], .step = (position).step

static void keep_modes(const struct perturbation *own, const struct vector *modes) {
  engine_modes(own->engine, ANALYSE, CALL(copy_modes_out, NULL, .target = modes));
}

static void synthesise_tide(const struct perturbation *own, const struct vector *modes, int tide) {
  engine_modes(own->engine, SYNTHESISE,
               CALL(make_tide, NULL, modes, own->fundamental, tides[tide]));
}

/* The last tide completes q, which goes straight on to its transform. */
static void add_to_source(const struct perturbation *own, int tide, const struct call *call) {
  if (tide + 1 < tide_count(own)) {
    engine_store(own->engine, call);
  } else {
    engine_relay(own->engine, call);
    keep_modes(own, own->second);
  }
}

const struct vector *perturbation_expand(const struct perturbation *own, struct position at) {
  engine_load(own->engine, own->order == 1 ? CALL(load_field, NULL, AT(at))
                                           : CALL(begin_source, NULL, AT(at), .source = own->source,
                                                  .share = share_of_square(own)));
  keep_modes(own, own->field);
  for (int tide = 0; own->order == 2 && tide < tide_count(own); tide++) {
    synthesise_tide(own, own->field, tide);
    add_to_source(own, tide, CALL(subtract_square, NULL, own->source));
  }
  return own->field;
}

const struct vector *perturbation_expand_change(const struct perturbation *own,
                                                const struct vector *centre,
                                                struct position change) {
  engine_load(own->engine, CALL(load_field, NULL, AT(change)));
  keep_modes(own, own->first);
  if (own->order == 1) {
    return own->first;
  }
  engine_modes(own->engine, SYNTHESISE, CALL(copy_modes_in, NULL, own->first));
  engine_store(own->engine,
               CALL(add_weighted, NULL, centre, own->source, .factor = 2 * share_of_square(own)));
  for (int tide = 0; tide < tide_count(own); tide++) {
    synthesise_tide(own, own->field, tide);
    engine_store(own->engine, CALL(copy_out, NULL, own->tide));
    synthesise_tide(own, own->first, tide);
    add_to_source(own, tide,
                  CALL(add_weighted, NULL, own->tide, own->source, .keep = 1, .factor = -2));
  }
  return own->first;
}

/* The vectors are in the solver's unit of the field, so q is in its square. */
#define FLOW_ARGUMENTS(own, flow)                                                                  \
  .fundamental = (own)->fundamental,                                                               \
  .axis = {(flow).axis == 0, (flow).axis == 1, (flow).axis == 2},                                  \
  .of_first = (flow).of_first * (own)->field_unit,                                                 \
  .of_second = ((own)->order - 1) * (flow).of_second * second_order_growth * (own)->field_unit *   \
               (own)->field_unit

void perturbation_synthesise(const struct perturbation *own, const struct vector *modes,
                             struct flow flow) {
  engine_modes(own->engine, SYNTHESISE,
               CALL(make_flow, NULL, modes, own->second, FLOW_ARGUMENTS(own, flow)));
}

void perturbation_begin_adjoint(const struct perturbation *own) {
  vector_zero(own->engine, own->first);
  if (own->order == 2) {
    vector_zero(own->engine, own->second);
  }
}

void perturbation_pull(const struct perturbation *own, struct flow flow) {
  engine_modes(own->engine, ANALYSE,
               CALL(pull_flow, NULL, own->first, own->second, FLOW_ARGUMENTS(own, flow)));
}

void perturbation_end_adjoint(const struct perturbation *own, struct position at,
                              const struct vector *gradient) {
  if (own->order == 1) {
    vector_to_cells(own->engine, own->first, (struct vector *)gradient);
    return;
  }
  struct vector *by_source = own->source;
  vector_to_cells(own->engine, own->second, by_source);
  for (int tide = 0; tide < tide_count(own); tide++) {
    synthesise_tide(own, own->field, tide);
    engine_relay(own->engine, CALL(weigh_value, NULL, by_source, .factor = -2));
    engine_modes(own->engine, tide + 1 < tide_count(own) ? ANALYSE : FILTER,
                 CALL(pull_tide, NULL, own->first, own->fundamental, tides[tide]));
  }
  engine_store(own->engine, CALL(add_to_value, NULL, AT(at), .cells = by_source, .target = gradient,
                                 .factor = 2 * share_of_square(own)));
}
