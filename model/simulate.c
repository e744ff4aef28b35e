#include "model/simulate.h"

#include "engine/vector_algebra.h"
#include "model/observation.h"

#include <math.h>

enum { DRAWS_WORTH_A_THREAD = 1024 };

/* Rounding may leave 1 + f this far below 0; and past this mean, a count is no longer exact. */
static const double lowest_contrast = -1.0001;
static const double largest_mean_count = 1e12;

struct white_noise {
  const struct random_loops *loops;
  uint64_t seed;
  uint32_t stream;
  int64_t first_cell;
  const struct vector *out;
};

static void draw_task(const void *context, __attribute__((unused)) char *scratch, int64_t first,
                      int64_t end, __attribute__((unused)) double *sums) {
  const struct white_noise *noise = context;
  noise->loops->normals(noise->seed, noise->stream, noise->first_cell + first, end - first,
                        element_of(noise->out, first));
}

static void draw_on_host(const struct engine *engine, uint64_t seed, uint32_t stream,
                         int64_t first_cell, const struct vector *out) {
  const struct white_noise noise = {
      random_loops_for(precision_of_bytes(out->element_bytes), engine->settings.instructions), seed,
      stream, first_cell, out};
  team_run(&engine->team, draw_task, &noise, out->length, DRAWS_WORTH_A_THREAD, NULL, 0);
}

/* Returns blocks[2], which observe_block also overwrites. */
static const double *draw_block(const struct workspace *workspace, uint64_t seed, uint32_t stream,
                                const struct block *block) {
  const struct vector out = vector_of_doubles(workspace->blocks[2], block->cells);
  draw_on_host(&workspace->engine, seed, stream, block->first, &out);
  return out.values;
}

void draw_white(struct workspace *workspace, struct draw draw, enum stream stream,
                const struct vector *vector) {
  const uint32_t own_stream = stream_of(stream, draw.kind, draw.number);
  if (!vector->on_device) {
    draw_on_host(&workspace->engine, draw.seed, own_stream, workspace->grid.first_cell, vector);
    return;
  }
  for (struct block block = {0}; grid_next_block(&workspace->grid, &block);) {
    engine_write(&workspace->engine, vector, block.offset, block.cells,
                 draw_block(workspace, draw.seed, own_stream, &block));
  }
}

/* By way of the field, which leaves out the modes that the prior pins. */
void draw_whitened_modes(const struct posterior *posterior, uint64_t seed, struct vector *x) {
  struct vector *field = posterior->field;
  draw_white(posterior->workspace, (struct draw){.seed = seed}, STREAM_FIELD, field);
  vector_filter(engine_of_posterior(posterior), posterior->prior->tables.root, field, field);
  posterior_whiten(posterior, field, x);
}

rec_status draw_prediction(const struct posterior *posterior, struct draw draw,
                           struct vector *field, struct vector *spare) {
  const struct chain *chain = &posterior->term.chain;
  const struct prior *prior = posterior->prior;
  struct engine *engine = engine_of_posterior(posterior);
  struct vector *data = posterior->term.data;
  draw_white(posterior->workspace, draw, STREAM_FIELD, data);
  if (is_wiener(posterior) && prior->tables.response == prior->tables.root) {
    vector_filter(engine, prior->tables.root, data, field);
    vector_copy(engine, field, data);
  } else if (is_wiener(posterior)) {
    vector_filter(engine, prior->tables.root, data, field);
    chain_colour(chain, data, &data);
  } else {
    chain_colour(chain, data, chain->point);
    vector_copy(engine, chain->point[0], field);
    chain_signal(chain, position_at(chain->point), posterior->signal);
    chain_observe(chain, posterior->signal, data);
  }
  if (prior->tables.noise_root) {
    struct vector *lacking = prior->layout.in_data_space ? field : data;
    draw_white(posterior->workspace, draw, STREAM_CORRELATED_NOISE, spare);
    vector_filter(engine, prior->tables.noise_root, spare, spare);
    vector_add(engine, lacking, 1, spare, lacking);
  }
  return failure_status(&posterior->workspace->callers_failure);
}

void draw_mock(struct posterior *posterior, struct draw draw, struct vector *noiseless) {
  struct engine *engine = engine_of_posterior(posterior);
  struct vector *white = posterior->field;
  draw_white(posterior->workspace, draw, STREAM_FIELD, white);
  vector_filter(engine, posterior->prior->tables.response, white, noiseless);
  vector_copy(engine, noiseless, posterior->term.data);
  draw_white(posterior->workspace, draw, STREAM_NOISE, white);
  term_add_noise(&posterior->term, white, 1, 0);
}

/* `noise` is the variance or the exposure. */
static rec_status add_noise_to_block(const struct problem *problem, uint64_t seed,
                                     const struct workspace *workspace, const struct block *block) {
  double *values = workspace->blocks[0];
  const double *noise = workspace->blocks[1];
  const double *normal =
      problem->model.has_counts ? NULL : draw_block(workspace, seed, STREAM_NOISE, block);
  for (int64_t i = 0; i < block->cells; i++) {
    const double mean = noise[i] * (1 + values[i]);
    if (noise[i] == 0) {
      values[i] = NAN;
    } else if (!isfinite(values[i]) ||
               (!normal && !(values[i] > lowest_contrast && mean < largest_mean_count))) {
      return BAD_INPUT("the model gives %g at %s%s; check the size of the spectrum and the bias",
                       values[i], grid_cell_text(&problem->grid, block->first + i).text,
                       normal ? "" : ", where counts need a mean from 0 to 1e12");
    } else {
      values[i] = normal ? values[i] + sqrt(noise[i]) * normal[i]
                         : random_count(seed, block->first + i, fmax(mean, 0));
    }
  }
  return REC_OK;
}

static rec_status observe(struct term *term, const struct problem *problem, uint64_t seed) {
  struct workspace *workspace = term->chain.workspace;
  term->observation = (struct observation){0};
  for (struct block block = {0}; grid_next_block(&problem->grid, &block);) {
    TRY(observe_block(term, problem, NULL, &block));
    TRY(engine_read(&workspace->engine, term->data, block.offset, block.cells,
                    workspace->blocks[0]));
    TRY(add_noise_to_block(problem, seed, workspace, &block));
    engine_write(&workspace->engine, term->data, block.offset, block.cells, workspace->blocks[0]);
  }
  return REC_OK;
}

rec_status simulate(struct posterior *posterior, uint64_t seed) {
  struct term *term = &posterior->term;
  TRY(draw_prediction(posterior, (struct draw){.seed = seed}, posterior->field, term->noise));
  return conclude_observation(observe(term, posterior->problem, seed), term, posterior->problem);
}
