/* Creating a solver and setting it up. */
#include "api/handle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const input_names[] = {"data",  "sigma", "mask",        "initial",
                                          "truth", "power", "noise-power", "transfer"};
static const char *const noise_names[] = {
    [NOISE_SIGMA] = "sigma", [NOISE_VARIANCE] = "variance", [NOISE_EXPOSURE] = "exposure"};

const char *rec_version(void) { return PACKAGE_VERSION; }

/* Points each input's label at the caller's, or at its own name. */
static void refresh_labels(rec_solver *solver) {
  struct problem *problem = &solver->request.problem;
  const char **of_tables[] = {&problem->spectrum_label, &problem->noise_spectrum_label,
                              &problem->transfer_label};
  for (int i = 0; i < COUNT_OF(input_names); i++) {
    const char *name = i == INPUT_NOISE ? noise_names[problem->noise_kind] : input_names[i];
    *(i < INPUT_COUNT ? &problem->input[i].label : of_tables[i - INPUT_COUNT]) =
        solver->request.labels[i] ? solver->request.labels[i] : name;
  }
}

rec_status rec_create(rec_solver **solver, int ndim, const int64_t *shape, const double *box) {
  REQUIRE(solver);
  *solver = NULL;
  REQUIRE(shape);
  REQUIRE(box);
  struct grid grid;
  TRY(grid_init(&grid, ndim, shape, box));
  rec_solver *created = calloc(1, sizeof *created);
  if (!created) {
    return NO_MEMORY("a solver");
  }
  created->request.window = created->request.problem.grid = grid;
  created->request.handle_bytes = sizeof *created;
  created->request.draft = &created->draft;
  options_init(&created->request.options, ndim);
  refresh_labels(created);
  report_begin(&created->report, &grid);
  *solver = created;
  return REC_OK;
}

void rec_destroy(rec_solver *solver) {
  if (!solver) {
    return;
  }
  checkpoint_close(&solver->checkpoint);
  workspace_release(&solver->assembly.workspace);
  if (solver->extension) {
    solver->extension->destroy(solver->request.communicator);
  }
  spectrum_free(&solver->request.problem.spectrum);
  spectrum_free(&solver->request.problem.noise_spectrum);
  free(solver->request.transfer.row);
  for (int i = 0; i < COUNT_OF(solver->request.labels); i++) {
    free(solver->request.labels[i]);
  }
  free(solver);
}

void enter_engine(rec_solver *solver) { engine_enter(engine_of(solver), solver->stream); }

rec_status leave_engine(rec_solver *solver, rec_status status) {
  struct workspace *workspace = &solver->assembly.workspace;
  status = engine_leave(&workspace->engine, status);
  if (workspace->engine.failure.status != REC_OK) {
    solver->result = RESULT_NONE;
    solver->is_lent = false;
    checkpoint_close(&solver->checkpoint);
    workspace_release(workspace);
  }
  return status;
}

rec_status rec_set(rec_solver *solver, const char *name, const char *value) {
  REQUIRE(solver);
  return options_set(&solver->request.options, name, value);
}

rec_status rec_set_number(rec_solver *solver, const char *name, double value) {
  return rec_set(solver, name, number_text(value).text);
}

const char *rec_get(const rec_solver *solver, const char *name) {
  return solver ? options_get(&solver->request.options, name) : NULL;
}

rec_status rec_set_progress(rec_solver *solver, rec_progress_callback callback, void *context) {
  REQUIRE(solver);
  solver->callback = callback;
  solver->callback_context = context;
  return REC_OK;
}

static int find_noise_kind(const char *name) {
  int kind = COUNT_OF(noise_names) - 1;
  while (kind >= 0 && strcmp(name, noise_names[kind]) != 0) {
    kind--;
  }
  return kind;
}

/* Looks among the first `count` names. */
static rec_status find_input(const char *name, int count, int *input) {
  REQUIRE(name);
  for (*input = 0; *input < count; ++*input) {
    if (strcmp(name, input_names[*input]) == 0 ||
        (*input == INPUT_NOISE && find_noise_kind(name) >= 0)) {
      return REC_OK;
    }
  }
  return BAD_INPUT(
      "there is no input grid '%s'; the grids are data, sigma, variance, exposure, mask, "
      "initial and truth",
      name);
}

static rec_status set_source(rec_solver *solver, const char *name, const struct source *source) {
  int input = 0;
  TRY(find_input(name, INPUT_COUNT, &input));
  if (input == INPUT_NOISE) {
    if (source->kind == SOURCE_UNIFORM && !(source->uniform > 0 && isfinite(source->uniform))) {
      return BAD_INPUT(
          "%s is %g; a noise or exposure for the whole grid must be positive and finite",
          solver->request.labels[input] ? solver->request.labels[input] : name, source->uniform);
    }
    solver->request.sigma_is_auto = false;
    solver->request.problem.noise_kind = (enum noise_kind)find_noise_kind(name);
  }
  solver->request.problem.input[input] = *source;
  refresh_labels(solver);
  return REC_OK;
}

rec_status rec_set_grid(rec_solver *solver, const char *name, const void *values, rec_type type,
                        const int64_t *strides) {
  REQUIRE(solver);
  struct source source = {.kind = values ? SOURCE_ARRAY : SOURCE_NONE};
  TRY(array_init(&source.array, &solver->request.window, values, type, strides));
  return set_source(solver, name, &source);
}

rec_status device_array_init(struct source *source, const rec_solver *solver, const void *values,
                             rec_type type, const int64_t *strides) {
  *source = (struct source){.kind = values ? SOURCE_DEVICE_ARRAY : SOURCE_NONE};
  TRY(array_init(&source->array, &solver->request.window, values, type, strides));
  return array_is_aligned(&source->array)
             ? REC_OK
             : BAD_INPUT("a device array must be aligned; make its address and strides multiples "
                         "of its element's size");
}

rec_status rec_set_device_grid(rec_solver *solver, const char *name, const void *values,
                               rec_type type, const int64_t *strides) {
  REQUIRE(solver);
  struct source source;
  TRY(device_array_init(&source, solver, values, type, strides));
  return set_source(solver, name, &source);
}

rec_status rec_set_stream(rec_solver *solver, void *stream) {
  REQUIRE(solver);
  solver->stream = stream;
  return REC_OK;
}

rec_status rec_set_uniform(rec_solver *solver, const char *name, double value) {
  REQUIRE(solver);
  return set_source(solver, name, &(struct source){SOURCE_UNIFORM, .uniform = value});
}

rec_status rec_set_sigma_auto(rec_solver *solver) {
  REQUIRE(solver);
  TRY(set_source(solver, "sigma", &(struct source){.kind = SOURCE_NONE}));
  solver->request.sigma_is_auto = true;
  return REC_OK;
}

rec_status rec_set_reader(rec_solver *solver, const char *name, rec_reader reader, void *context) {
  REQUIRE(solver);
  REQUIRE(reader);
  return set_source(solver, name,
                    &(struct source){SOURCE_READER, .reader = reader, .context = context});
}

rec_status rec_set_label(rec_solver *solver, const char *name, const char *label) {
  REQUIRE(solver);
  REQUIRE(label);
  int input = 0;
  TRY(find_input(name, COUNT_OF(input_names), &input));
  char *copy = strdup(label);
  if (!copy) {
    return NO_MEMORY("a label");
  }
  free(solver->request.labels[input]);
  solver->request.labels[input] = copy;
  refresh_labels(solver);
  return REC_OK;
}
