#include "inference/joint/unknowns.h"

/* L */
static struct field_matrix root_of_node(int fields, const double *unknowns) {
  struct field_matrix root = {0};
  for (int row = 0; row < fields; row++) {
    double length = root.at[row][row] = 1;
    for (int j = 0; j < row; j++) {
      root.at[row][j] = sinh(unknowns[place_in_triangle(fields, j, row)]);
      length = hypot(length, root.at[row][j]);
    }
    const double scale = exp(unknowns[place_in_triangle(fields, row, row)] / 2) / length;
    for (int j = 0; j <= row; j++) {
      root.at[row][j] *= scale;
    }
  }
  return root;
}

/* The triangle of root root', less a multiple of the identity. */
static void square(int fields, const struct field_matrix *root, double less, double *triangle) {
  for (int j = 0; j < fields; j++) {
    for (int i = 0; i <= j; i++) {
      double sum = i == j ? -less : 0;
      for (int m = 0; m <= i; m++) {
        sum += root->at[i][m] * root->at[j][m];
      }
      triangle[place_in_triangle(fields, i, j)] = sum;
    }
  }
}

void spectra_of_node(int fields, const double *unknowns, double *power) {
  const struct field_matrix root = root_of_node(fields, unknowns);
  square(fields, &root, 0, power);
}

/* The share of a field's variance that the earlier fields do not explain. */
static double own_share(const struct joint_fit *fit, int node, int field) {
  double total = 1;
  for (int j = 0; j < field; j++) {
    total += pow(sinh(array_of(fit, VALUES)[unknown_at(fit, node, j, field)]), 2);
  }
  return 1 / total;
}

/* Correlations are interpolated linearly, so a node whose own share is far under its neighbours'
 * has little hold on that of the modes around it. Its rows of E count for this much. */
static double hold_on_modes(const struct joint_fit *fit, int node, int field) {
  const int left = node > 0 ? node - 1 : node + 1;
  const int right = node + 1 < fit->nodes.count ? node + 1 : left;
  const double own = own_share(fit, node, field);
  return sqrt(6 * own / (4 * own + own_share(fit, left, field) + own_share(fit, right, field)));
}

/* 1 + E is the square of (the old L)^-1 (the new L). */
static void changes_of_node(const struct joint_fit *fit, int node, const double *values,
                            double *changes) {
  const int fields = fit->joint->fields;
  const int first = unknown_at(fit, node, 0, 0);
  const struct field_matrix old = root_of_node(fields, array_of(fit, VALUES) + first);
  struct field_matrix ratio = root_of_node(fields, values + first);
  for (int i = 0; i < fields; i++) {
    for (int j = 0; j <= i; j++) {
      for (int m = j; m < i; m++) {
        ratio.at[i][j] -= old.at[i][m] * ratio.at[m][j];
      }
      ratio.at[i][j] /= old.at[i][i];
    }
  }
  square(fields, &ratio, 1, changes + first);
  double holds[MOST_FIELDS];
  for (int j = 0; j < fields; j++) {
    holds[j] = hold_on_modes(fit, node, j);
    for (int i = 0; i <= j; i++) {
      changes[unknown_at(fit, node, i, j)] *= holds[i] * holds[j];
    }
  }
}

/* A set's own covariance is linear in bias^2, and that with other sets in the bias. In each
 * direction this takes the one that makes the shorter step. */
static double change_of_bias(double of_logarithm) {
  return of_logarithm > 0 ? expm1(2 * of_logarithm) / 2 : expm1(of_logarithm);
}

void find_changes(const struct joint_fit *fit, const double *values, double *changes) {
  const double *from = array_of(fit, VALUES);
  for (int node = 0; node < fit->nodes.count; node++) {
    changes_of_node(fit, node, values, changes);
  }
  for (const struct set_factors *set = fit->of_set; set < fit->of_set + fit->joint->set_count;
       set++) {
    if (set->bias >= 0) {
      changes[set->bias] = change_of_bias(values[set->bias] - from[set->bias]);
    }
    if (set->noise >= 0) {
      changes[set->noise] = expm1(values[set->noise] - from[set->noise]);
    }
  }
}

bool is_correlation(const struct joint_fit *fit, int unknown) {
  const int fields = fit->joint->fields;
  bool is = unknown < spectral_unknowns(fit);
  for (int i = 0; i < fields; i++) {
    is = is && unknown % triangle_size(fields) != place_in_triangle(fields, i, i);
  }
  return is;
}

static rec_status set_spectra(struct joint_fit *fit, const struct fit_context *context) {
  struct estimate *estimate = context->estimate;
  const int fields = fit->joint->fields;
  estimate->rows = fit->nodes.count;
  for (int node = 0; node < fit->nodes.count; node++) {
    const int first = unknown_at(fit, node, 0, 0);
    estimate->k[node] = exp(fit->nodes.log_k[node]);
    spectra_of_node(fields, array_of(fit, VALUES) + first, fit->power + first);
  }
  return field_spectra_set(&context->problem->field_spectra, "the fitted spectrum", fields,
                           estimate->rows, estimate->k, fit->power);
}

rec_status apply_joint_unknowns(struct joint_fit *fit, const struct fit_context *context) {
  const double *values = array_of(fit, VALUES);
  const struct set_factors *factors = fit->of_set;
  fit->earlier_ffts = engine_of_joint(fit->joint)->ffts;
  for (struct problem *set = context->problem; set; set = set->next_set, factors++) {
    struct model *model = &set->model;
    model->bias =
        factors->bias < 0 ? model->bias : copysign(exp(values[factors->bias]), model->bias);
    model->noise_factor =
        factors->noise < 0 ? model->noise_factor : exp(values[factors->noise] / 2);
  }
  TRY(fit->nodes.count > 0 ? set_spectra(fit, context) : REC_OK);
  return refresh_posterior(context);
}
