#include "inference/mcmc/unknowns.h"

#include "inference/spectrum_prior.h"

/* The priors are Gaussian, with these widths: in t about the given value; in ln P about the first
 * guess; and in the change of the spectrum's slope over an e-fold of k. Spectra
 * often steepen, and seldom flatten. */
static const double width_of_number = 2;
static const double width_of_power = 10;
static const double width_of_steepening = 2;
static const double width_of_flattening = 0.5;

static struct coordinate coordinate_of(const struct fitted *fitted, struct model *model) {
  struct coordinate own = {.prepared = *place_in_model(fitted, model)};
  if (fitted->kind == FITTED_PARAMETER) {
    const struct parameter *parameter = &model->kind->parameters[fitted->parameter];
    own.role = parameter->role;
    own.limit = own.role == SCALES_FILTER ? 0 : parameter->above;
  }
  const double given = isnan(fitted->given) ? own.prepared : fitted->given;
  own.given = isinf(own.limit) ? given - own.prepared
                               : log((given - own.limit) / (own.prepared - own.limit));
  return own;
}

void unknowns_begin(struct unknowns *unknowns, const struct estimate *estimate,
                    struct problem *problem) {
  const struct fitted_list *list = &estimate->fitted;
  *unknowns = (struct unknowns){
      list->count + estimate->rows, list->count, list->at,
      .nodes = {estimate->rows, .shares = true, .anisotropy = problem->model.anisotropy}};
  for (int i = 0; i < list->count; i++) {
    unknowns->at[i] = coordinate_of(&list->at[i], &problem_of_set(problem, list->at[i].set)->model);
  }
  for (int i = 0; i < estimate->rows; i++) {
    const double log_k = unknowns->nodes.log_k[i] = log(estimate->k[i]);
    unknowns->at[list->count + i] = (struct coordinate){
        spectrum_log_power(spectrum_of_field(problem, 0), log_k), .limit = -INFINITY};
  }
}

double unknown_value(const struct unknowns *unknowns, int index, double t) {
  const struct coordinate *own = &unknowns->at[index];
  return own->prepared + (isinf(own->limit) ? t : (own->prepared - own->limit) * expm1(t));
}

static double prior_of_bends(const struct unknowns *unknowns, const double *t, double *forces) {
  double energy = 0;
  for (int first = unknowns->first_node; first + 2 < unknowns->count; first++) {
    double log_power[3];
    for (int i = 0; i < 3; i++) {
      log_power[i] = unknown_value(unknowns, first + i, t[first + i]);
    }
    const struct bend bend =
        bend_of(&unknowns->nodes.log_k[first - unknowns->first_node], log_power);
    const double pull =
        bend.size / pow(bend.size < 0 ? width_of_steepening : width_of_flattening, 2);
    energy += pull * bend.size / 2;
    for (int i = 0; i < 3; i++) {
      forces[first + i] -= pull * bend.taps[i];
    }
  }
  return energy;
}

/* The data may allow a noise of 0, so its prior also has the factor that makes one flat in sigma.
 */
double unknowns_prior(const struct unknowns *unknowns, const double *t, double *forces) {
  double energy = prior_of_bends(unknowns, t, forces);
  for (int i = 0; i < unknowns->count; i++) {
    const bool is_node = i >= unknowns->first_node;
    const double width = is_node ? width_of_power : width_of_number;
    const double distance = (t[i] - unknowns->at[i].given) / width;
    const bool is_noise = !is_node && unknowns->fitted[i].kind == FITTED_NOISE;
    energy += distance * distance / 2 - (is_noise ? t[i] : 0);
    forces[i] += is_noise - distance / width;
  }
  return energy;
}
