#include "setup/joint_layout.h"

#include "engine/mode_matrix.h"
#include "model/gains.h"
#include "model/joint/at_points.h"

static struct point_layout layout_of_table(const struct request *set, const struct model *model,
                                           enum table_kind kind) {
  const struct point_table *table = &set->problem.tables[kind];
  const bool is_turned =
      table->is_sky && set->window.ndim == 2 && model->instrument.response != RESPONSE_SCALAR;
  const int channels = data_components(model, set->window.ndim);
  return table->rows == 0
             ? (struct point_layout){0}
             : (struct point_layout){
                   table->rows, set->room_for_points[kind],
                   model->has_observer ? SIGHT_RADIAL
                   : is_turned         ? SIGHT_TURNED
                                       : SIGHT_PLAIN,
                   kind == TABLE_POINTS ? count_point_columns(&set->problem, channels) : 0};
}

static struct set_layout layout_of_set(const struct request *set, const struct grid *grid) {
  const struct model model = choose_model(set, &set->options);
  const struct instrument *instrument = &model.instrument;
  const int64_t length = model.callers_operator.length;
  struct set_layout layout = {.kind = model.kind,
                              .operator_length = length,
                              .points = layout_of_table(set, &model, TABLE_POINTS),
                              .targets = layout_of_table(set, &model, TABLE_TARGETS),
                              .components = instrument_components(instrument, grid->ndim),
                              .response_parts = has_gains(instrument) ? BOTH_PARTS
                                                : is_imaginary(instrument->response)
                                                    ? IMAGINARY_PART
                                                    : REAL_PART,
                              .gain_components = gain_components(instrument),
                              .has_instrument = has_instrument(instrument),
                              .has_noise_power = set->problem.noise_spectrum.rows > 0,
                              .has_counts = model.has_counts,
                              .gravity = model.gravity.layout};
  layout.channels = length > 0 ? (int)least(divide_up(length, grid->cells), MOST_CHANNELS + 1)
                               : data_components(&model, grid->ndim);
  for (int field = 0; field < set->options.fields; field++) {
    layout.seen_fields |= (model.mix.count == 0 || model.mix.weight[field] != 0) << field;
  }
  return layout;
}

/* A plan that has no spectrum yet allows for any. */
struct joint_layout choose_joint_layout(const struct request *request, const struct grid *grid,
                                        enum purpose purpose) {
  struct joint_layout layout = {0};
  if (!is_joint(request)) {
    return layout;
  }
  layout.latents = layout.fields = (int)request->options.fields;
  layout.is_correlated =
      layout.fields > 1 && (request->has_own_power ? request->problem.field_spectra.is_correlated
                                                   : purpose != TO_SIMULATE);
  layout.is_linear = is_all_linear(request);
  for (const struct request *set = request; set; set = set->next_set) {
    const struct set_layout own = layout.sets[layout.set_count++] = layout_of_set(set, grid);
    layout.channels += own.channels;
    layout.latents += own.has_noise_power ? own.channels : 0;
  }
  return layout;
}

bool needs_whole_tables(const struct request *request) {
  bool needs = false;
  for (const struct request *set = request; set; set = set->next_set) {
    needs = needs || set->options.response != RESPONSE_SCALAR || set->psf.values ||
            set->multiplier.function;
  }
  return needs;
}
