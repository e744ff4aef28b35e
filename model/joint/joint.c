#include "model/joint/joint.h"

#include "model/joint/callers_operator.h"
#include "model/joint/matrix_operator.h"

static const char tables_name[] = "prior and instrument";

/* L is lower triangular, so a correlated field draws on the latent ones up to its own. */
static bool draws_on(const struct joint_layout *layout, int fields, int latent) {
  return layout->is_correlated ? fields >> latent : fields >> latent & 1;
}

static void plan_prior(struct joint *joint, struct vector *scratch) {
  struct workspace *workspace = joint->workspace;
  joint->root = mode_matrix_begin(workspace, joint->fields, joint->fields, scratch);
  joint->column_norm = mode_matrix_begin(workspace, 1, joint->latents, NULL);
  for (int latent = 0; latent < joint->latents; latent++) {
    for (int field = latent; field < joint->fields; field++) {
      if (draws_on(&joint->layout, 1 << field, latent)) {
        mode_matrix_plan_entry(&joint->root, workspace, tables_name, field, latent, REAL_PART);
      }
    }
    if (latent < joint->fields && !joint->layout.is_correlated) {
      *entry_at(&joint->column_norm, 0, latent) = *entry_at(&joint->root, latent, latent);
    } else {
      mode_matrix_plan_entry(&joint->column_norm, workspace, tables_name, 0, latent, REAL_PART);
    }
  }
}

static void plan_response(struct data_set *set, int rows, enum entry_parts parts,
                          struct vector *scratch) {
  const struct joint *joint = set->joint;
  set->response = mode_matrix_begin(joint->workspace, rows, joint->latents, scratch);
  for (int row = 0; row < rows; row++) {
    for (int latent = 0; latent < joint->fields; latent++) {
      if (draws_on(&joint->layout, set->layout.seen_fields, latent)) {
        mode_matrix_plan_entry(&set->response, joint->workspace, tables_name, row, latent, parts);
      }
    }
    if (set->layout.has_noise_power) {
      mode_matrix_plan_entry(&set->response, joint->workspace, tables_name, row,
                             set->first_noise_latent + row, REAL_PART);
    }
  }
}

static void plan_model(struct data_set *set, struct vector *scratch, struct vector *through) {
  struct workspace *workspace = set->joint->workspace;
  struct chain *chain = &set->chain;
  chain_compose(chain, set->layout.kind, set->layout.gravity);
  chain_plan_tangent(chain);
  plan_response(set, chain_components(chain), REAL_PART, scratch);
  for (int i = 0; i < chain_components(chain); i++) {
    chain->point[i] = workspace_vector(workspace, part_for_component(i), VECTOR_CELLS);
  }
  set->signal = workspace_vector(workspace, "model", VECTOR_CELLS);
  if (set->layout.has_instrument) {
    set->instrument = mode_matrix_begin(workspace, set->layout.components, 1, scratch);
    for (int row = 0; row < set->instrument.rows; row++) {
      mode_matrix_plan_entry(&set->instrument, workspace, tables_name, row, 0,
                             (enum entry_parts)set->layout.response_parts);
    }
    chain_append(chain, matrix_operator_on_cells(workspace, &set->instrument, through));
  }
}

static void plan_chain(struct data_set *set, struct vector *scratch, struct vector *through) {
  struct workspace *workspace = set->joint->workspace;
  const struct set_layout *layout = &set->layout;
  const int rows = layout->kind->compose ? 1 : layout->components;
  set->chain = (struct chain){workspace, &set->units, .model_length = 1};
  chain_append(&set->chain,
               matrix_operator_on_modes(workspace, &set->response, rows, set->joint->latents));
  gains_plan(&set->gains, workspace, layout->gain_components);
  if (layout->kind->compose) {
    plan_model(set, scratch, through);
  } else {
    plan_response(set, rows, (enum entry_parts)layout->response_parts, scratch);
  }
  if (layout->operator_length > 0) {
    set->callers_operator =
        callers_operator_plan(workspace, layout->operator_length, layout->channels);
    chain_append(&set->chain, set->callers_operator);
  }
  set->tangent = set->chain;
}

static struct interpolation *plan_interpolation(const struct data_set *set,
                                                const struct point_layout *layout) {
  return layout->rows > 0 ? interpolation_plan(set->joint->workspace, layout,
                                               set->layout.components, set->layout.channels)
                          : NULL;
}

static struct vector *plan_data(const struct data_set *set, const char *name) {
  struct workspace *workspace = set->joint->workspace;
  return set->at_points ? workspace_points(workspace, name, &set->at_points->points.places.extent)
                        : workspace_vector(workspace, name, VECTOR_CELLS);
}

static struct term *plan_term_on_grid(const struct data_set *set) {
  struct workspace *workspace = set->joint->workspace;
  struct term *term = workspace_state(workspace, sizeof *term);
  *term = (struct term){{.workspace = workspace},
                        .noise = workspace_vector(workspace, "noise", VECTOR_CELLS)};
  term->noise->is_resident = true;
  return term;
}

static void plan_channels(struct joint *joint) {
  struct workspace *workspace = joint->workspace;
  const int count = joint->channel_count;
  struct vector **noises = NULL;
  struct vector **data = NULL;
  struct vector **variances = NULL;
  joint->noise = workspace_empty_stack(workspace, VECTOR_CELLS, count, &noises);
  joint->data = workspace_empty_stack(workspace, VECTOR_CELLS, count, &data);
  joint->variance = workspace_empty_stack(workspace, VECTOR_CELLS, count, &variances);
  for (struct data_set *set = joint->sets; set < joint->sets + joint->set_count; set++) {
    set->at_points = plan_interpolation(set, &set->layout.points);
    set->at_targets = plan_interpolation(set, &set->layout.targets);
    for (int i = set->first_channel; i < set->first_channel + set->layout.channels; i++) {
      noises[i] = plan_data(set, "noise");
      data[i] = plan_data(set, "data");
      data[i]->is_seldom_used = true;
      variances[i] = set->layout.has_counts ? plan_data(set, "noise") : noises[i];
      joint->channels[i] =
          (struct channel){set,
                           {{workspace, .prior = &set->units},
                            set->layout.has_counts ? POISSON : GAUSSIAN,
                            data[i],
                            .noise = noises[i]},
                           .on_grid = set->at_points ? plan_term_on_grid(set) : NULL};
    }
  }
}

/* A lone real table is applied as the modes are transformed, and needs no vector. */
static bool needs_scratch(const struct joint_layout *layout) {
  bool needs = layout->latents > 1;
  for (int i = 0; i < layout->set_count; i++) {
    needs = needs || layout->sets[i].response_parts != REAL_PART;
  }
  return needs;
}

static void plan_sets(struct joint *joint, struct vector *scratch) {
  struct workspace *workspace = joint->workspace;
  struct vector *through = NULL;
  int inputs = 0;
  int cells = 1;
  int interpolated = 0; /* of those cells */
  int entries = (joint->fields + 1 + 2 * joint->latents) * joint->latents;
  for (int i = 0; i < joint->set_count; i++) {
    struct data_set *set = &joint->sets[i];
    if (set->layout.kind->compose && set->layout.has_instrument && !through) {
      through = workspace_vector(workspace, "model", VECTOR_MODES);
    }
    plan_chain(set, scratch, through);
    inputs = (int)greatest(inputs, is_stationary(set) ? 0 : set->response.rows);
    cells = (int)greatest(cells, greatest(set->layout.channels, set->response.rows));
    if (set->at_points || set->at_targets) {
      interpolated = (int)greatest(interpolated, set->layout.components);
    }
    entries += set->response.rows * joint->latents + set->instrument.rows;
  }
  joint->input = inputs > 0 ? workspace_stack(workspace, "model", VECTOR_CELLS, inputs) : NULL;
  cells = (int)greatest(cells, interpolated);
  joint->cells = workspace_stack(workspace, "prediction", VECTOR_CELLS, cells);
  for (int i = 0; i < cells; i++) {
    part_of(joint->cells, i)->is_seldom_used = inputs == 0;
    part_of(joint->cells, i)->is_resident = i < interpolated;
  }
  matrix_room_plan(&joint->room, workspace, entries);
}

struct joint *joint_plan(struct workspace *workspace, const struct joint_layout *layout,
                         struct prior *summary) {
  struct joint *joint = workspace_state(workspace, sizeof *joint);
  *joint =
      (struct joint){workspace,
                     *layout,
                     layout->set_count,
                     layout->channels,
                     layout->fields,
                     layout->latents,
                     workspace_state(workspace, sizeof *joint->sets * (size_t)layout->set_count),
                     workspace_state(workspace, sizeof *joint->channels * (size_t)layout->channels),
                     .summary = summary};
  for (int i = 0, channel = 0, latent = layout->fields; i < layout->set_count; i++) {
    joint->sets[i] =
        (struct data_set){joint, layout->sets[i], channel, .first_noise_latent = latent};
    channel += layout->sets[i].channels;
    latent += layout->sets[i].has_noise_power ? layout->sets[i].channels : 0;
  }
  struct vector *scratch =
      needs_scratch(layout) ? workspace_vector(workspace, "direction", VECTOR_MODES) : NULL;
  for (int i = 0; i < COUNT_OF(joint->modes); i++) {
    joint->modes[i] = workspace_stack(workspace, "direction", VECTOR_MODES, joint->latents);
  }
  joint->x = workspace_stack(workspace, "solution", VECTOR_MODES, joint->latents);
  plan_channels(joint);
  plan_prior(joint, scratch);
  plan_sets(joint, scratch);
  joint->field = workspace_stack(workspace, "field", VECTOR_CELLS, joint->fields);
  for (int i = 0; i < joint->fields; i++) {
    part_of(joint->field, i)->is_seldom_used = true;
  }
  return joint;
}
