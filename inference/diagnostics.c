#include "inference/diagnostics.h"

#include "engine/vector_algebra.h"
#include "inference/inference_kernels.h"
#include "model/joint/evaluation.h"

/* Draws for the predicted power: few are needed, but small grids have few modes and are cheap. */
enum { CELLS_TO_DRAW = 1 << 18, MOST_DRAWS = 32 };

/* Bands are at least the longest wave apart, less its rounding, and this factor in k. */
static const double narrowest_band = 0.99;
static const double band_ratio = 1.2;

/* Keeps the residual finite where the model predicts no counts. */
static const double least_mean_count = 1e-30;

void diagnostics_plan(struct diagnostics *diagnostics, const struct posterior *posterior,
                      struct mode_pair modes) {
  diagnostics->modes_by_band = modes;
  diagnostics->residual =
      workspace_vector_like(modes.workspace, "diagnostics", posterior->term.data);
}

/* `kept` is data - model if the method gave that, and otherwise the model. */
static double in_sigmas(const struct term *term, bool is_residual, double kept, double datum,
                        double noise) {
  if (term->likelihood == POISSON) {
    const double mean = fmax(noise * (1 + kept), least_mean_count);
    return (datum - mean) / sqrt(mean);
  }
  return ((is_residual ? kept : datum - kept) + term->observation.excess * noise) / sqrt(noise);
}

static void divide_by_sigma(const struct term *term, bool is_residual, const struct vector *cells) {
  struct workspace *workspace = term->chain.workspace;
  double *kept = workspace->blocks[0];
  double *data = workspace->blocks[1];
  double *noise = workspace->blocks[2];
  for (struct block block = {0}; next_block_of(&workspace->grid, cells->points, &block);) {
    (void)engine_read(&workspace->engine, cells, block.offset, block.cells, kept);
    (void)engine_read(&workspace->engine, term->data, block.offset, block.cells, data);
    (void)engine_read(&workspace->engine, term->noise, block.offset, block.cells, noise);
    for (int64_t i = 0; i < block.cells; i++) {
      kept[i] = noise[i] > 0 ? in_sigmas(term, is_residual, kept[i], data[i], noise[i]) : NAN;
    }
    engine_write(&workspace->engine, cells, block.offset, block.cells, kept);
  }
}

void diagnostics_keep_residual(const struct diagnostics *diagnostics, struct minimiser *minimiser) {
  const struct posterior *posterior = minimiser->posterior;
  const struct joint *joint = posterior->joint;
  struct vector *residual = diagnostics->residual;
  if (minimiser->method->residual) {
    minimiser->method->residual(minimiser, residual);
  } else if (joint) {
    for (const struct data_set *set = joint->sets; set < joint->sets + joint->set_count; set++) {
      set_predict(set, false, joint->x, residual->parts + set->first_channel);
    }
  } else {
    chain_observe(&posterior->term.chain, posterior->signal, residual);
  }
  for (int i = 0; i < parts_in(residual); i++) {
    divide_by_sigma(joint ? &joint->channels[i].term : &posterior->term,
                    minimiser->method->residual, part_of(residual, i));
  }
}

/* Where it is unknown it takes the estimate's mean. */
static rec_status read_truth(const struct posterior *posterior, int field, double mean,
                             struct vector *out) {
  struct workspace *workspace = posterior->workspace;
  const struct trend trend = trend_in_field(posterior->problem, posterior->problem->trend);
  const double unit = unit_of_field(posterior, field);
  struct source truth = source_of(posterior->problem, INPUT_TRUTH, field);
  truth.padding = NAN;
  double *values = workspace->blocks[0];
  for (struct block block = {0}; grid_next_block(&workspace->grid, &block);) {
    TRY(engine_read_source(&workspace->engine, &truth, &block, values));
    if (trend.degree > 0) {
      trend_add(&trend, &workspace->grid, &block, -1 / posterior->prior->mean_gain, values);
    }
    for (int64_t i = 0; i < block.cells; i++) {
      values[i] = isfinite(values[i]) ? (values[i] - mean) / unit : 0;
    }
    engine_write(&workspace->engine, out, block.offset, block.cells, values);
  }
  return REC_OK;
}

static void add_spectra(const struct mode_pair *pair, const struct bands *bands,
                        const struct vector *a, const struct vector *b, struct band_sums *sums) {
  vector_to_modes(&pair->workspace->engine, a, pair->a);
  vector_to_modes(&pair->workspace->engine, b, pair->b);
  bands_add(pair, bands, sums);
}

/* S is the sum of the squares of its roots, some of which may be NULL. */
static void add_prior_power(const struct mode_pair *pair, const struct bands *bands,
                            const struct posterior *posterior, int field, struct band_sums *sums) {
  const struct vector *roots[MOST_FIELDS] = {posterior->prior->tables.root,
                                             posterior->prior->tables.noise_root};
  for (int i = 0; posterior->joint && i <= field; i++) {
    roots[i] = entry_at(&posterior->joint->root, field, i)->real;
  }
  for (int i = 0; i < MOST_FIELDS; i++) {
    if (roots[i]) {
      engine_sweep(&pair->workspace->engine, CALL(square_of_table, NULL, roots[i], pair->a));
      bands_add(pair, bands, sums);
    }
  }
}

struct field_sums {
  struct band_sums measured, prior, drawn;
  bool has_truth;
};

static void fill_table(struct band_table *table, const struct bands *bands,
                       const struct field_sums *sums, double power_unit, bool is_cancelled) {
  table->rows = 0;
  for (int i = 0; i < bands->count; i++) {
    const struct node_sums measured = sums->measured.node[i];
    const struct node_sums drawn = sums->drawn.node[i];
    if (measured.modes > 0) {
      const int row = table->rows++;
      const double unit = power_unit / measured.modes;
      table->k[row] = measured.k / measured.modes;
      table->modes[row] = measured.modes;
      table->prior[row] = unit * sums->prior.node[i].a;
      table->result[row] = unit * measured.aa;
      table->predicted[row] =
          drawn.aa > 0 && !is_cancelled ? table->prior[row] * drawn.bb / drawn.aa : NAN;
      table->truth[row] = sums->has_truth ? unit * measured.bb : NAN;
      table->correlation[row] =
          sums->has_truth && measured.ab != 0 ? measured.ab / sqrt(measured.aa * measured.bb) : NAN;
    }
  }
}

/* The truth is read into the draw's vector, before there is a draw. */
rec_status diagnose(struct diagnostics *diagnostics, struct sampling *sampling,
                    const struct controls *controls, const double *means, rec_stop *stop) {
  const struct posterior *posterior = &sampling->tangent;
  const struct mode_pair *pair = &diagnostics->modes_by_band;
  const struct grid *grid = &posterior->workspace->grid;
  const struct bands bands = bands_for(grid, narrowest_band * grid->k_min, band_ratio, false);
  const int fields = parts_in(posterior->field);
  struct field_sums sums[MOST_FIELDS] = {0};
  for (int i = 0; i < fields; i++) {
    struct vector *estimate = part_of(sampling->estimate, i);
    struct vector *truth = part_of(sampling->draw, i);
    sums[i].has_truth = source_of(posterior->problem, INPUT_TRUTH, i).kind != SOURCE_NONE &&
                        engine_agree(engine_of_posterior(posterior),
                                     read_truth(posterior, i, means[i], truth)) == REC_OK;
    add_spectra(pair, &bands, estimate, sums[i].has_truth ? truth : estimate, &sums[i].measured);
    add_prior_power(pair, &bands, posterior, i, &sums[i].prior);
  }

  *stop = REC_STOP_NONE;
  const int64_t draws = is_mixture(&sampling->of_result->posterior->problem->model)
                            ? 0
                            : least(divide_up(CELLS_TO_DRAW, grid->cells), MOST_DRAWS);
  for (int64_t draw = 0; draw < draws && *stop != REC_STOP_CANCELLED; draw++) {
    TRY(sampling_reconstruct(sampling, controls, DRAW_DIAGNOSTIC, draw, stop, &(double){0}));
    for (int i = 0; i < fields; i++) {
      add_spectra(pair, &bands, part_of(sampling->draw, i), part_of(posterior->field, i),
                  &sums[i].drawn);
    }
  }

  diagnostics->fields = fields;
  for (int i = 0; i < fields; i++) {
    fill_table(&diagnostics->of_field[i], &bands, &sums[i],
               pow(unit_of_field(posterior, i), 2) * grid->cell_volume,
               *stop == REC_STOP_CANCELLED);
  }
  return REC_OK;
}
