#include "setup/fitted_numbers.h"

#include "model/models.h"
#include "setup/automatic.h"

bool bias_is_amplitude(const struct model *model) {
  return is_linear(model) || (model->kind == &lognormal_model && !has_gravity(model));
}

/* Its name is NULL if the model has no such number. */
static struct fitted find_number(const struct model *model, const char *name) {
  if (strcmp(name, "bias") == 0) {
    return (struct fitted){model->kind->takes_bias ? "bias" : NULL, .kind = FITTED_BIAS};
  }
  if (strcmp(name, "noise") == 0) {
    return (struct fitted){model->has_counts ? NULL : "noise_factor", .kind = FITTED_NOISE};
  }
  if (strcmp(name, "level") == 0) {
    return (struct fitted){model->has_counts ? "level" : NULL, .kind = FITTED_LEVEL};
  }
  const int place = place_of_parameter(model->kind, name);
  return (struct fitted){place < 0 ? NULL : model->kind->parameters[place].name, FITTED_PARAMETER,
                         .parameter = (int)greatest(place, 0)};
}

static rec_status refuse_name(const struct request *request, const char *name) {
  const struct model model = choose_model(request, &request->options);
  if (request->next_set) {
    return BAD_INPUT("--fit %s names a number that no data set has; remove it", name);
  }
  struct phrase names = {""};
  append(names.text, sizeof names.text, "%s%s", model.has_counts ? "level" : "noise",
         model.kind->takes_bias ? ", bias" : "");
  for (int i = 0; i < MOST_PARAMETERS && model.kind->parameters[i].name; i++) {
    append(names.text, sizeof names.text, ", %s", model.kind->parameters[i].name);
  }
  return BAD_INPUT("the %s model%s has no %s to fit; choose from %s", model.kind->name,
                   model.has_counts ? " of counts" : "", name, names.text);
}

static rec_status add_number(struct fitted_list *list, struct fitted fitted) {
  if (list->count == MOST_FITTED) {
    return BAD_INPUT("--fit names more than %d numbers over all data sets; fit fewer", MOST_FITTED);
  }
  fitted.value = fitted.given;
  fitted.error = NAN;
  list->at[list->count++] = fitted;
  return REC_OK;
}

/* Under an unknown spectrum, the first set's bias stays as it is given. */
static rec_status add_name(const struct request *request, enum purpose purpose, const char *name,
                           struct fitted_list *list) {
  bool is_found = false;
  int index = 0;
  for (const struct request *set = request; set; set = set->next_set, index++) {
    struct model model = choose_model(set, &set->options);
    struct fitted fitted = find_number(&model, name);
    is_found |= fitted.name != NULL;
    if (!fitted.name || (fitted.kind == FITTED_NOISE && estimates_sigma(set, purpose)) ||
        (fitted.kind == FITTED_BIAS && index == 0 && estimates_power(request, purpose) &&
         bias_is_amplitude(&model))) {
      continue;
    }
    TRY(about_set(request, set, read_parameters(&set->options, &model)));
    fitted.set = index;
    fitted.given = *place_in_model(&fitted, &model);
    const bool is_amplitude = model.kind->parameters[fitted.parameter].role == SCALES_FILTER;
    if (isnan(fitted.given) || (is_amplitude && fitted.given == 0)) {
      return BAD_INPUT("--fit %s needs a value%s to start from; give --param %s=VALUE", name,
                       is_amplitude ? " other than 0" : "", name);
    }
    TRY(add_number(list, fitted));
  }
  return is_found ? REC_OK : refuse_name(request, name);
}

rec_status list_fitted_numbers(const struct request *request, enum purpose purpose,
                               struct fitted_list *list) {
  const struct options *options = &request->options;
  list->count = 0;
  for (int i = 0; i < options->fit_count; i++) {
    TRY(add_name(request, purpose, options->fit_names[i], list));
  }
  int index = 0;
  for (const struct request *set = request; set; set = set->next_set, index++) {
    TRY(estimates_sigma(set, purpose)
            ? add_number(list, (struct fitted){"sigma", FITTED_NOISE, index, .given = NAN})
            : REC_OK);
  }
  return REC_OK;
}
