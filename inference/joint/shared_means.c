#include "inference/joint/shared_means.h"

#include "engine/vector_algebra.h"
#include "model/joint/evaluation.h"
#include "model/joint/means.h"

static bool matters(const struct joint_fit *fit) {
  bool has_bias = false;
  for (int i = 0; i < fit->joint->set_count; i++) {
    has_bias |= fit->of_set[i].bias >= 0;
  }
  return has_bias && fit->joint->free_means > 0;
}

/* The mean of a field that gives m, for the bias of one set, in the data of one. */
static double mean_for(const struct joint_fit *fit, int biased, int seen, int field) {
  return (biased == seen ? fit->means[field] : 0) - fit->shifts[biased][field];
}

static double constant_for(const struct joint_fit *fit, int biased, const struct channel *channel) {
  double constant = 0;
  for (int field = 0; field < fit->joint->fields; field++) {
    constant += channel->mean_gain[field] *
                mean_for(fit, biased, (int)(channel->set - fit->joint->sets), field);
  }
  return constant;
}

void find_shared_means(struct joint_fit *fit) {
  const struct joint *joint = fit->joint;
  joint_measure_fields(joint, joint->x, joint->modes[1], fit->means, (double[MOST_FIELDS]){0});
  for (int i = 0; i < joint->fields; i++) {
    fit->means[i] += joint->has_free_mean[i] ? joint->mean[i] / joint->field_unit[i] : 0;
  }
  memset(fit->shifts, 0, sizeof fit->shifts);
  for (int set = 0; set < joint->set_count; set++) {
    double sums[MOST_CHANNELS];
    for (int c = 0; c < joint->channel_count; c++) {
      const struct channel *channel = &joint->channels[c];
      sums[c] = channel->term.observation.tally[SUM_W] * constant_for(fit, set, channel);
    }
    fit_free_means(joint, sums, fit->shifts[set], (double[MOST_CHANNELS]){0});
  }
}

void add_products_of_means(const struct joint_fit *fit, const struct vector *y, double weight,
                           double *products) {
  const struct joint *joint = fit->joint;
  for (int seen = 0; seen < joint->set_count && matters(fit); seen++) {
    double pulled[MOST_FIELDS]; /* the means of R' y */
    vector_zero(engine_of_joint(joint), joint->modes[0]);
    set_add_adjoint_of(&joint->sets[seen], y, joint->modes[0]);
    joint_measure_fields(joint, joint->modes[0], joint->modes[1], pulled, (double[MOST_FIELDS]){0});
    for (int biased = 0; biased < joint->set_count; biased++) {
      for (int field = 0; field < joint->fields && fit->of_set[biased].bias >= 0; field++) {
        products[fit->of_set[biased].bias] += weight * (double)joint->workspace->grid.cells *
                                              pulled[field] * mean_for(fit, biased, seen, field);
      }
    }
  }
}

void add_information_of_means(const struct joint_fit *fit) {
  const struct joint *joint = fit->joint;
  for (int i = 0; i < joint->set_count * joint->set_count; i++) {
    const int sets[] = {i / joint->set_count, i % joint->set_count};
    const int biases[] = {fit->of_set[sets[0]].bias, fit->of_set[sets[1]].bias};
    for (int c = 0; c < joint->channel_count && biases[0] >= 0 && biases[1] >= 0; c++) {
      const struct channel *channel = &joint->channels[c];
      *information_at(fit, biases[0], biases[1]) += channel->term.observation.tally[SUM_W] *
                                                    constant_for(fit, sets[0], channel) *
                                                    constant_for(fit, sets[1], channel);
    }
  }
}

void set_means_along(const struct joint_fit *fit, int set, double weight, const double *changes,
                     const struct vector *x) {
  double means[MOST_FIELDS] = {0};
  for (int biased = 0; biased < fit->joint->set_count; biased++) {
    for (int field = 0; field < fit->joint->fields; field++) {
      means[field] +=
          weight * change_at(changes, fit->of_set[biased].bias) * mean_for(fit, biased, set, field);
    }
  }
  joint_set_free_means(fit->joint, x, means);
}
