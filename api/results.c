#include "api/results.h"

#include "model/intake_loops.h"

#include <math.h>
#include <string.h>

struct result_grid {
  const struct vector *vector;
  double unit, mean;
};

static rec_status refuse_result(const char *name) {
  return BAD_INPUT(
      "there is no result '%s' now; rec_solve gives field, signal and with diagnostics residual, "
      "rec_sample gives sample and std, and rec_simulate gives truth, signal and data",
      name);
}

static rec_status find_result(const rec_solver *solver, const char *name,
                              struct result_grid *grid) {
  if (solver->result == RESULT_NONE) {
    return refuse_result(name);
  }
  const struct assembly *assembly = &solver->assembly;
  const struct posterior *posterior = &assembly->posterior;
  const struct sampling *sampling = &assembly->sampling;
  const struct prior *prior = posterior->prior;
  const struct model *model = &solver->request.problem.model;
  const bool simulated = solver->result == RESULT_SIMULATION;
  const bool solved = solver->result == RESULT_FIELD;
  const bool draws = assembly->layout.posterior.samples;
  const struct result_grid field = {draws ? sampling->estimate : posterior->field,
                                    prior->field_unit, solver->field_mean};
  const struct result_grid linear = {field.vector, model->bias * field.unit,
                                     model->bias * field.mean};
  const struct result_grid nonlinear = {draws ? sampling->signal : posterior->signal,
                                        prior->signal_unit, 0};
  const struct {
    const char *name;
    bool exists;
    struct result_grid grid;
  } results[] = {{"field", solved, field},
                 {"truth", simulated, field},
                 {"signal", solved || simulated, is_linear(model) ? linear : nonlinear},
                 {"data", simulated, {posterior->term.data, prior->data_unit, solver->data_mean}},
                 {"residual",
                  solved && assembly->layout.diagnoses,
                  {assembly->diagnostics.residual, copysign(1, prior->data_unit), 0}},
                 {"sample", solved && solver->has_sample, {sampling->draw, field.unit, field.mean}},
                 {"std", solved && sampling->count > 0, {sampling->error_map, field.unit, 0}}};
  for (int i = 0; i < COUNT_OF(results); i++) {
    if (results[i].exists && strcmp(name, results[i].name) == 0) {
      *grid = results[i].grid;
      return REC_OK;
    }
  }
  return refuse_result(name);
}

/* Into the workspace's blocks[0]. */
static rec_status read_block(rec_solver *solver, const struct result_grid *grid,
                             const struct block *block) {
  struct workspace *workspace = &solver->assembly.workspace;
  double *values = workspace->blocks[0];
  TRY(engine_read(&workspace->engine, grid->vector, block->offset, block->cells, values));
  const double unit = grid->unit;
  const double mean = grid->mean;
  for (int64_t i = 0; i < block->cells; i++) {
    values[i] = values[i] * unit + mean;
  }
  return REC_OK;
}

static rec_status stream_blocks(rec_solver *solver, const char *name,
                                const struct result_grid *grid, rec_writer writer, void *context) {
  for (struct block block = {0}; grid_next_block(&solver->request.problem.grid, &block);) {
    const struct block inner = block_inner(&solver->request.problem.grid, &block);
    if (inner.cells == 0) {
      continue;
    }
    TRY(read_block(solver, grid, &block));
    block_crop(&solver->request.problem.grid, &block, solver->assembly.workspace.blocks[0]);
    const unsigned before = errors_set();
    const rec_status status =
        writer(context, inner.start, inner.count, solver->assembly.workspace.blocks[0]);
    TRY(explain_callback(status, before, name));
  }
  return REC_OK;
}

rec_status rec_stream_grid(rec_solver *solver, const char *name, rec_writer writer, void *context) {
  REQUIRE(solver);
  REQUIRE(name);
  REQUIRE(writer);
  struct result_grid grid;
  TRY(find_result(solver, name, &grid));
  enter_engine(solver);
  return leave_engine(solver, agree(solver->request.communicator,
                                    stream_blocks(solver, name, &grid, writer, context)));
}

static rec_status require_real(rec_type type) {
  return type == REC_FLOAT64 || type == REC_FLOAT32
             ? REC_OK
             : BAD_INPUT("a result holds real numbers; ask for REC_FLOAT64 or REC_FLOAT32");
}

rec_status rec_get_device_grid(rec_solver *solver, const char *name, void *values, rec_type type,
                               const int64_t *strides) {
  REQUIRE(solver);
  REQUIRE(name);
  REQUIRE(values);
  TRY(require_real(type));
  struct result_grid grid;
  TRY(find_result(solver, name, &grid));
  struct source destination;
  TRY(device_array_init(&destination, solver, values, type, strides));
  destination.label = "the array for the result";
  struct engine *engine = engine_of(solver);
  if (!engine->device) {
    return BAD_INPUT("the last run was on the CPU; use rec_get_grid, or set the back end cuda");
  }
  enter_engine(solver);
  engine->operations->give_out(engine, grid.vector, grid.unit, grid.mean, &destination);
  return leave_engine(solver, REC_OK);
}

struct destination {
  struct array array;
  int ndim;
};

static rec_status write_to_array(void *context, const int64_t *start, const int64_t *count,
                                 const double *values) {
  const struct destination *destination = context;
  array_write(&destination->array, destination->ndim, start, count, values);
  return REC_OK;
}

rec_status rec_get_grid(rec_solver *solver, const char *name, void *values, rec_type type,
                        const int64_t *strides) {
  REQUIRE(solver);
  REQUIRE(values);
  TRY(require_real(type));
  struct destination destination = {.ndim = solver->request.problem.grid.ndim};
  TRY(array_init(&destination.array, &solver->request.window, values, type, strides));
  return rec_stream_grid(solver, name, write_to_array, &destination);
}

/* Moments about the field's mean, which is near the truth's, so that they do not cancel. */
static rec_status sum_moments(rec_solver *solver, struct truth_moments *moments) {
  struct result_grid grid;
  TRY(find_result(solver, "field", &grid));
  struct engine *engine = engine_of(solver);
  void *const *blocks = solver->assembly.workspace.blocks;
  struct source padded = solver->request.problem.input[INPUT_TRUTH];
  padded.padding = NAN;
  for (struct block block = {0}; grid_next_block(&solver->request.problem.grid, &block);) {
    TRY(engine_read_source(engine, &padded, &block, blocks[1]));
    TRY(read_block(solver, &grid, &block));
    intake_loops_for(PRECISION_DOUBLE, engine->settings.instructions)
        ->compare(blocks[1], blocks[0], block.cells, grid.mean, moments);
  }
  return REC_OK;
}

rec_status compare_with_truth(rec_solver *solver) {
  enum { MOMENTS = sizeof(struct truth_moments) / sizeof(double) };
  struct truth_moments moments = {0};
  TRY(agree(solver->request.communicator, sum_moments(solver, &moments)));
  engine_reduce(engine_of(solver), (double *)&moments, MOMENTS, MOMENTS);
  const double scatter =
      moments.count > 0 ? moments.squares - moments.sum * moments.sum / moments.count : 0;
  solver->report.truth_error = scatter > 0 ? sqrt(moments.squared_error / scatter) : NAN;
  return REC_OK;
}
