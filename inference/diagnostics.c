#include "inference/diagnostics.h"

#include "engine/vector_algebra.h"
#include "inference/inference_kernels.h"

/* Draws for the predicted power: few are needed, but small grids have few modes and are cheap. */
enum { CELLS_TO_DRAW = 1 << 18, MOST_DRAWS = 32 };

/* Bands are at least the longest wave apart, less its rounding, and this factor in k. */
static const double narrowest_band = 0.99;
static const double band_ratio = 1.2;

/* Keeps the residual finite where the model predicts no counts. */
static const double least_mean_count = 1e-30;

void diagnostics_plan(struct diagnostics *diagnostics, struct mode_pair modes) {
  diagnostics->modes_by_band = modes;
  diagnostics->residual = workspace_vector(modes.workspace, "diagnostics", VECTOR_CELLS);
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

void diagnostics_keep_residual(const struct diagnostics *diagnostics, struct minimiser *minimiser) {
  const struct term *term = &minimiser->posterior->term;
  struct workspace *workspace = minimiser->posterior->workspace;
  const bool is_residual = minimiser->method->residual;
  if (is_residual) {
    minimiser->method->residual(minimiser, diagnostics->residual);
  } else {
    chain_observe(&term->chain, minimiser->posterior->signal, diagnostics->residual);
  }
  double *kept = workspace->blocks[0];
  double *data = workspace->blocks[1];
  double *noise = workspace->blocks[2];
  for (struct block block = {0}; grid_next_block(&workspace->grid, &block);) {
    (void)engine_read(&workspace->engine, diagnostics->residual, block.offset, block.cells, kept);
    (void)engine_read(&workspace->engine, term->data, block.offset, block.cells, data);
    (void)engine_read(&workspace->engine, term->noise, block.offset, block.cells, noise);
    for (int64_t i = 0; i < block.cells; i++) {
      kept[i] = noise[i] > 0 ? in_sigmas(term, is_residual, kept[i], data[i], noise[i]) : NAN;
    }
    engine_write(&workspace->engine, diagnostics->residual, block.offset, block.cells, kept);
  }
}

/* Where it is unknown it takes the estimate's mean. */
static rec_status read_truth(const struct posterior *posterior, double mean, struct vector *out) {
  struct workspace *workspace = posterior->workspace;
  struct source truth = posterior->problem->input[INPUT_TRUTH];
  truth.padding = NAN;
  double *values = workspace->blocks[0];
  for (struct block block = {0}; grid_next_block(&workspace->grid, &block);) {
    TRY(engine_read_source(&workspace->engine, &truth, &block, values));
    trend_add(&posterior->problem->trend, &workspace->grid, &block,
              -1 / posterior->prior->mean_gain, values);
    for (int64_t i = 0; i < block.cells; i++) {
      values[i] = isfinite(values[i]) ? (values[i] - mean) / posterior->prior->field_unit : 0;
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

static void add_prior_power(const struct mode_pair *pair, const struct bands *bands,
                            const struct prior_tables *tables, struct band_sums *sums) {
  engine_modes(&pair->workspace->engine, SYNTHESISE,
               CALL(prior_power, NULL, .root = tables->root,
                    .remainder = tables->noise_root ? tables->noise_root : tables->root,
                    .power = pair->a, .share = tables->noise_root != NULL));
  bands_add(pair, bands, sums);
}

/* The truth is read into the draw's vector, before there is a draw. */
rec_status diagnose(struct diagnostics *diagnostics, struct sampling *sampling,
                    const struct controls *controls, double mean, rec_stop *stop) {
  const struct posterior *posterior = &sampling->tangent;
  const struct mode_pair *pair = &diagnostics->modes_by_band;
  const struct grid *grid = &posterior->workspace->grid;
  const struct bands bands = bands_for(grid, narrowest_band * grid->k_min, band_ratio, false);
  struct band_sums measured = {0};
  struct band_sums prior = {0};
  struct band_sums drawn = {0};
  const bool has_truth = posterior->problem->input[INPUT_TRUTH].kind != SOURCE_NONE &&
                         engine_agree(engine_of_posterior(posterior),
                                      read_truth(posterior, mean, sampling->draw)) == REC_OK;
  add_spectra(pair, &bands, sampling->estimate, has_truth ? sampling->draw : sampling->estimate,
              &measured);
  add_prior_power(pair, &bands, &posterior->prior->tables, &prior);

  *stop = REC_STOP_NONE;
  for (int64_t i = 0;
       i < least(divide_up(CELLS_TO_DRAW, grid->cells), MOST_DRAWS) && *stop != REC_STOP_CANCELLED;
       i++) {
    TRY(sampling_reconstruct(sampling, controls, DRAW_DIAGNOSTIC, i, stop, &(double){0}));
    add_spectra(pair, &bands, sampling->draw, posterior->field, &drawn);
  }

  diagnostics->rows = 0;
  for (int i = 0; i < bands.count; i++) {
    if (measured.node[i].modes > 0) {
      const int row = diagnostics->rows++;
      const double unit =
          pow(posterior->prior->field_unit, 2) * grid->cell_volume / measured.node[i].modes;
      const bool has_draws = drawn.node[i].aa > 0 && *stop != REC_STOP_CANCELLED;
      diagnostics->k[row] = measured.node[i].k / measured.node[i].modes;
      diagnostics->modes[row] = measured.node[i].modes;
      diagnostics->prior[row] = unit * prior.node[i].a;
      diagnostics->result[row] = unit * measured.node[i].aa;
      diagnostics->predicted[row] =
          has_draws ? unit * prior.node[i].a * drawn.node[i].bb / drawn.node[i].aa : NAN;
      diagnostics->truth[row] = has_truth ? unit * measured.node[i].bb : NAN;
      diagnostics->correlation[row] =
          has_truth && measured.node[i].ab != 0
              ? measured.node[i].ab / sqrt(measured.node[i].aa * measured.node[i].bb)
              : NAN;
    }
  }
  return REC_OK;
}
