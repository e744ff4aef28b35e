#include "model/joint/means.h"

#include "model/joint/kernels.h"
#include "opt/cholesky.h"

/* Of the free fields, in order, and with each channel's weight 1 or its sum of 1 / N. */
static int normal_matrix(const struct joint *joint, bool is_weighted, int *field_of,
                         struct matrix *normal) {
  int size = 0;
  for (int field = 0; field < joint->fields; field++) {
    if (joint->has_free_mean[field]) {
      field_of[size++] = field;
    }
  }
  for (int i = 0; i < size * size; i++) {
    double sum = 0;
    for (const struct channel *channel = joint->channels;
         channel < joint->channels + joint->channel_count; channel++) {
      sum += (is_weighted ? channel->term.observation.tally[SUM_W] : 1) *
             channel->mean_gain[field_of[i / size]] * channel->mean_gain[field_of[i % size]];
    }
    normal->at[i / size][i % size] = sum;
  }
  return size;
}

void choose_free_means(struct joint *joint, bool are_wanted) {
  memset(joint->has_free_mean, 0, sizeof joint->has_free_mean);
  joint->free_means = 0;
  for (int field = 0; field < joint->fields && are_wanted; field++) {
    int field_of[MOST_FIELDS];
    struct matrix normal;
    struct matrix lower;
    joint->has_free_mean[field] = true;
    const int size = normal_matrix(joint, false, field_of, &normal);
    joint->has_free_mean[field] = matrix_factorise(&normal, size, &lower);
    joint->free_means += joint->has_free_mean[field];
  }
}

double fit_free_means(const struct joint *joint, const double *weighted_sums, double *means,
                      double *constants) {
  int field_of[MOST_FIELDS];
  struct matrix normal;
  double fitted[MOST_FIELDS] = {0};
  const int size = normal_matrix(joint, true, field_of, &normal);
  for (int i = 0; i < size; i++) {
    for (int c = 0; c < joint->channel_count; c++) {
      fitted[i] += joint->channels[c].mean_gain[field_of[i]] * weighted_sums[c];
    }
  }
  const bool is_solved = matrix_solve(&normal, size, fitted);
  memset(means, 0, sizeof(double) * (size_t)joint->fields);
  for (int i = 0; i < size && is_solved; i++) {
    means[field_of[i]] = fitted[i];
  }
  double fall = 0;
  for (int c = 0; c < joint->channel_count; c++) {
    constants[c] = 0;
    for (int field = 0; field < joint->fields; field++) {
      constants[c] += joint->channels[c].mean_gain[field] * means[field];
    }
    fall += constants[c] * weighted_sums[c];
  }
  return fall;
}

void joint_set_free_means(const struct joint *joint, const struct vector *x, const double *means) {
  for (int i = 0; i < joint->fields; i++) {
    if (joint->has_free_mean[i]) {
      engine_sweep(engine_of_joint(joint),
                   CALL(set_zero_mode, NULL, part_of(x, i),
                        means[i] * sqrt((double)joint->workspace->grid.cells)));
    }
  }
}
