#include "solver/workspace.h"

bool same_layout(const struct layout *a, const struct layout *b) {
  return a->task == b->task && a->engine.fft == b->engine.fft && a->engine.precision == b->engine.precision &&
         a->engine.threads == b->engine.threads && a->engine.gives_way == b->engine.gives_way &&
         a->engine.gpu == b->engine.gpu && a->engine.device_budget == b->engine.device_budget &&
         a->history == b->history && a->constrains_mean == b->constrains_mean &&
         a->has_instrument == b->has_instrument && a->has_noise_power == b->has_noise_power &&
         a->has_filter == b->has_filter && a->form == b->form && a->draws == b->draws &&
         a->diagnoses == b->diagnoses && a->probes == b->probes &&
         a->engine.whole_tables == b->engine.whole_tables && same_grid(&a->grid, &b->grid);
}

/* In the order of how often an iteration reads or writes them. */
struct requests {
  int count;
  struct vector_request list[ARENA_MOST_BUFFERS];
};

static void request(struct requests *requests, const char *name, enum vector_kind kind,
                    struct vector *vector) {
  requests->list[requests->count++] = (struct vector_request){name, kind, vector};
}

static void request_for_cg(struct workspace *workspace, struct requests *requests) {
  request(requests, "preconditioner", VECTOR_FLOAT_CELLS, &workspace->scales);

  request(requests, "preconditioner", VECTOR_TABLE, &workspace->blur);
  request(requests, "solution", VECTOR_CELLS, &workspace->solution);
  request(requests, "noise", VECTOR_CELLS, &workspace->noise);
  if (workspace->layout.constrains_mean) {
    request(requests, "free mean", VECTOR_CELLS, &workspace->mean_weights);
  }
}

static void request_for_newton(struct workspace *workspace, struct requests *requests) {
  request_for_cg(workspace, requests);
  request(requests, "model", VECTOR_CELLS, &workspace->field);
  request(requests, "model", VECTOR_CELLS, &workspace->counts);
  request(requests, "model", VECTOR_CELLS, &workspace->exposure);
  request(requests, "model", VECTOR_CELLS, &workspace->dual);
}

static void request_for_lbfgs(struct workspace *workspace, struct requests *requests) {
  request(requests, "noise", VECTOR_CELLS, &workspace->noise);
  request(requests, "L-BFGS history", VECTOR_MODES, &workspace->gradient);
  for (int i = 0; i < workspace->layout.history; i++) {
    request(requests, "L-BFGS history", VECTOR_MODES, &workspace->directions[i]);
    request(requests, "L-BFGS history", VECTOR_MODES, &workspace->changes[i]);
  }
}

struct wish {
  bool is_needed;
  struct vector_request request;
};

static void request_needed(struct requests *requests, const struct wish *wishes, int count) {
  for (int i = 0; i < count; i++) {
    if (wishes[i].is_needed) {
      requests->list[requests->count++] = wishes[i].request;
    }
  }
}

static void request_for_inference(struct workspace *workspace, struct requests *requests) {
  const struct layout *layout = &workspace->layout;
  const bool bins = layout->diagnoses || layout->probes > 0;
  const struct wish wishes[] = {
      {layout->draws && layout->has_noise_power, {"samples", VECTOR_TABLE, &workspace->noise_root}},
      {layout->draws, {"samples", VECTOR_CELLS, &workspace->draw}},
      {layout->draws, {"samples", VECTOR_CELLS, &workspace->squares}},
      {layout->draws, {"samples", VECTOR_CELLS, &workspace->estimate}},
      {layout->draws && layout->form != FORM_LINEAR,
       {"samples", VECTOR_CELLS, &workspace->kept_signal}},
      {layout->diagnoses, {"diagnostics", VECTOR_CELLS, &workspace->kept_residual}},
      {bins, {"band powers", VECTOR_MODES, &workspace->binned[0]}},
      {bins, {"band powers", VECTOR_MODES, &workspace->binned[1]}}};
  request_needed(requests, wishes, COUNT_OF(wishes));
  for (int i = 0; layout->probes > 0 && i <= layout->probes && i < MOST_KEPT_SOLUTIONS; i++) {
    request(requests, "warm starts of the fit", VECTOR_CELLS, &workspace->kept_solutions[i]);
  }
}

static void request_for_model(struct workspace *workspace, struct requests *requests) {
  const struct layout *layout = &workspace->layout;
  const bool solves = layout->task != TASK_SIMULATE;
  const bool keeps_slopes = layout->draws && layout->form == FORM_KERNELS;
  const struct wish wishes[] = {
      {layout->has_instrument, {"prior and instrument", VECTOR_TABLE, &workspace->instrument}},
      {layout->has_filter, {"model's filter", VECTOR_TABLE, &workspace->filter}},
      {true, {"model", VECTOR_CELLS, &workspace->pull}},
      {solves, {"model", VECTOR_CELLS, &workspace->field}},
      {layout->has_filter, {"model's filter", VECTOR_CELLS, &workspace->filtered}},
      {layout->has_filter && solves,
       {"model's filter", VECTOR_CELLS, &workspace->filtered_direction}},
      {layout->has_filter && solves, {"model's filter", VECTOR_CELLS, &workspace->filtered_pull}},
      {layout->form == FORM_PER_CELL || (keeps_slopes && layout->has_filter),
       {"model", VECTOR_CELLS, &workspace->signal}},
      {layout->form == FORM_PER_CELL || keeps_slopes,
       {"model", VECTOR_CELLS, &workspace->derivative}},
      {layout->form != FORM_CALLBACKS && solves,
       {"preconditioner", VECTOR_MODES, &workspace->spare}},
      {layout->form != FORM_CALLBACKS && solves,
       {"preconditioner", VECTOR_FLOAT_CELLS, &workspace->scales}}};
  request_needed(requests, wishes, COUNT_OF(wishes));
  for (int i = 0; i < COUNT_OF(workspace->host_grids) && layout->form == FORM_CALLBACKS; i++) {
    arena_request(&workspace->arena, "caller's model",
                  layout->grid.own_cells * (int64_t)sizeof(double), &workspace->host_grids[i]);
  }
}

void workspace_plan(struct workspace *workspace, const struct layout *layout) {
  *workspace = (struct workspace){.layout = *layout};
  struct requests requests = {0};
  request(&requests, "prior and instrument", VECTOR_TABLE, &workspace->root);
  if (has_own_response(layout)) {
    request(&requests, "prior and instrument", VECTOR_TABLE, &workspace->response);
  }
  if (layout->task == TASK_LBFGS) {
    request(&requests, "solution", VECTOR_MODES, &workspace->solution);
  }
  request(&requests, "direction", VECTOR_CELLS, &workspace->direction);
  request(&requests, "residual", VECTOR_CELLS, &workspace->residual);
  if (layout->form != FORM_LINEAR && layout->task != TASK_NEWTON) {
    request_for_model(workspace, &requests);
  }
  if (layout->task != TASK_SIMULATE) {
    static void (*const for_task[])(struct workspace *,
                                    struct requests *) = {[TASK_CG] = request_for_cg,
                                                          [TASK_NEWTON] = request_for_newton,
                                                          [TASK_LBFGS] = request_for_lbfgs};
    for_task[layout->task](workspace, &requests);
    request_for_inference(workspace, &requests);
  } else if (layout->has_noise_power) {
    request(&requests, "correlated noise", VECTOR_TABLE, &workspace->noise_root);
    request(&requests, "correlated noise", VECTOR_CELLS, &workspace->noise);
  }
  workspace_plan_vectors(workspace, requests.list, requests.count);
}

void workspace_plan_vectors(struct workspace *workspace, const struct vector_request *requests,
                            int count) {
  engine_plan(&workspace->engine, &workspace->layout.grid, &workspace->layout.engine, requests,
              count, &workspace->arena);
  for (int i = 0; i < COUNT_OF(workspace->blocks); i++) {
    arena_request(&workspace->arena, "blocks in transit", REC_BLOCK_CELLS * (int64_t)sizeof(double),
                  &workspace->blocks[i]);
  }
}

rec_status workspace_allocate(struct workspace *workspace) {
  TRY(engine_agree(&workspace->engine, arena_commit(&workspace->arena)));
  TRY(engine_start(&workspace->engine));
  if (!has_own_response(&workspace->layout)) {
    workspace->response = workspace->root;
  }
  if (workspace->layout.task == TASK_NEWTON) {
    workspace->pull = workspace->solution; /* which is free by then */
  }
  /* One thread fills these. A page should be first touched by the thread that will work on it. */
  if (!workspace->layout.engine.gpu) {
    workspace_zero(workspace, &workspace->residual);
    workspace_zero(workspace, &workspace->noise);
  }
  return REC_OK;
}

void workspace_release(struct workspace *workspace) {
  engine_stop(&workspace->engine);
  arena_release(&workspace->arena);
}

struct call workspace_call(const struct workspace *workspace, enum kernel kernel) {
  /* With a fixed mean the weights' sums are ignored, so any vector already being read will do. */
  const struct vector *mean_weights =
      workspace->mean_weights.values ? &workspace->mean_weights : &workspace->noise;
  return (struct call){.kernel = kernel,
                       .noise = &workspace->noise,
                       .residual = &workspace->residual,
                       .direction = &workspace->direction,
                       .solution = &workspace->solution,
                       .mean_weights = mean_weights,
                       .scales = &workspace->scales,

                       .field = &workspace->field,
                       .filtered = &workspace->filtered,
                       .filtered_direction = &workspace->filtered_direction,
                       .filtered_pull = &workspace->filtered_pull,
                       .signal = &workspace->signal,
                       .derivative = &workspace->derivative,
                       .response = &workspace->response,
                       .root = &workspace->root};
}

void workspace_copy(struct workspace *workspace, struct vector *from, struct vector *to) {
  engine_combine(&workspace->engine, to, 1, (const double[]){1}, &from);
}

void workspace_zero(struct workspace *workspace, struct vector *vector) {
  if (vector->length > 0) {
    engine_combine(&workspace->engine, vector, 0, NULL, NULL);
  }
}

void workspace_filter(struct workspace *workspace, const struct vector *table,
                      const struct vector *source, struct vector *target) {
  struct engine *engine = &workspace->engine;
  engine_load(engine, &(struct call){KERNEL_copy_in, .source = source}, NULL);
  engine_modes(engine, FILTER, &(struct call){KERNEL_multiply, .response = table}, NULL);
  engine_store(engine, &(struct call){KERNEL_copy_out, .target = target}, NULL);
}
