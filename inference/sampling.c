#include "inference/sampling.h"

#include "engine/vector_algebra.h"
#include "inference/inference_kernels.h"
#include "inference/trend_fit.h"

/* The error map shares the posterior's field, which is free between solves. */
void sampling_plan(struct sampling *sampling, const struct posterior *posterior,
                   const struct predictions *predictions) {
  struct workspace *workspace = posterior->workspace;
  sampling->draw = workspace_vector_like(workspace, "samples", posterior->field);
  sampling->squared_errors = workspace_vector_like(workspace, "samples", posterior->field);
  sampling->estimate = workspace_vector_like(workspace, "samples", posterior->field);
  if (posterior->signal) {
    sampling->signal = workspace_vector(workspace, "samples", VECTOR_CELLS);
  }
  sampling->error_map = posterior->field;
  sampling->predictions = predictions;
}

void sampling_begin(struct sampling *sampling, struct minimiser *minimiser, uint64_t seed) {
  const struct posterior *posterior = minimiser->posterior;
  struct engine *engine = engine_of_posterior(posterior);
  sampling->seed = seed;
  sampling->count = 0;
  vector_zero(engine, sampling->squared_errors);
  vector_copy(engine, posterior->field, sampling->estimate);
  if (sampling->signal) {
    vector_copy(engine, posterior->signal, sampling->signal);
  }
  sampling->of_result = sampling->of_draws = minimiser;
  if (minimiser->method->linearise) {
    sampling->of_draws = minimiser->method->linearise(minimiser, &sampling->tangent);
  } else {
    sampling->tangent = posterior_linearise(posterior, sampling->estimate);
  }
}

/* Until the solve begins, the tangent's field is free to hold white noise. */
rec_status sampling_reconstruct(struct sampling *sampling, const struct controls *controls,
                                enum draw_kind kind, int64_t number, rec_stop *stop, double *mean) {
  struct posterior *tangent = &sampling->tangent;
  const struct draw draw = {sampling->seed, kind, number};
  TRY(draw_prediction(tangent, draw, sampling->draw, tangent->field));
  if (kind == DRAW_SAMPLE) {
    trend_add_error(tangent, draw, sampling->draw, tangent->prior->mean_unit);
    predict_from_draw(sampling->predictions);
  }
  add_noise_to_draw(tangent, draw);

  solve_begin_again(&sampling->run, sampling->of_draws, tangent, controls);
  *stop = solve_iterate(&sampling->run);
  struct solution solution;
  const rec_status status = solve_end(&sampling->run, *stop, &solution);
  sampling->of_result->can_resume = false;
  *mean = is_wiener(tangent) ? sampling->of_draws->now.mean * tangent->prior->mean_unit : 0;
  return status;
}

rec_status sampling_next(struct sampling *sampling, const struct controls *controls,
                         rec_stop *stop) {
  struct engine *engine = engine_of_posterior(&sampling->tangent);
  /* The tolerance is the sample's, which has the prior's power however little is reconstructed. */
  struct controls own = *controls;
  own.least_norm = sqrt(sampling->tangent.prior->field_variance * cells_of(&sampling->tangent));
  double mean = 0;
  const rec_status status =
      sampling_reconstruct(sampling, &own, DRAW_SAMPLE, sampling->count, stop, &mean);
  if (status == REC_OK && *stop != REC_STOP_CANCELLED && *stop != REC_STOP_FAILED) {
    engine_sweep(engine,
                 CALL(make_sample, NULL, .reconstruction = sampling->tangent.field,
                      .estimate = sampling->estimate, .draw = sampling->draw,
                      .squared_errors = sampling->squared_errors, .reconstructed_mean = mean));
    sampling->count++;
    add_errors_of_predictions(sampling->predictions, sampling->count);
  }
  engine_sweep(engine, CALL(root_mean_square, NULL, .squares = sampling->squared_errors,
                            .rms = sampling->error_map,
                            .per_sample = 1 / fmax((double)sampling->count, 1)));
  return status;
}

void sampling_snapshot(struct sampling *sampling, const struct snapshot *snapshot) {
  sampling->count = snapshot_count(snapshot, "count", sampling->count, INT32_MAX);
  snapshot_vector(snapshot, "squares", sampling->squared_errors);
  predictions_snapshot(sampling->predictions, snapshot, sampling->count);
}
