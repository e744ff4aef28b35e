#include "api/inference.h"

#include "base/machine.h"
#include "engine/cpu/fft_choice.h"

#include <omp.h>
#include <stdlib.h>

enum { CELLS_WORTH_A_THREAD = 1 << 16, MEBIBYTE = 1 << 20 };

/* Measured: MPI with PETSc and their libraries; and the vectors of TAO's default L-BFGS. */
enum { MPI_BYTES = 40 * MEBIBYTE, TAO_VECTORS = 38 };

rec_status grid_of_options(const rec_solver *solver, struct grid *grid) {
  TRY(grid_pad(grid, &solver->window, solver->options.padding));
  if (solver->communicator) {
    grid_divide(grid, solver->communicator->rank, solver->communicator->ranks);
  }
  return REC_OK;
}

static int ranks_on_node(const rec_solver *solver) {
  return solver->communicator ? solver->communicator->ranks_on_node : 1;
}

/* OpenMP counts the cores that this process may use, but not the other ranks that may use them too,
 * nor a quota of time on them. */
static int64_t share_of_cores(const rec_solver *solver) {
  const int sharers = solver->communicator ? solver->communicator->ranks_on_cores : 1;
  const double quota = machine_core_quota("") / ranks_on_node(solver);
  return (int64_t)fmin((double)omp_get_num_procs() / fmax(sharers, 1), round(quota));
}

static int choose_threads(const rec_solver *solver, const struct options *options,
                          const struct grid *grid) {
  if (options->threads != AUTOMATIC) {
    return (int)options->threads;
  }
  const int64_t useful =
      least(omp_get_max_threads(), divide_up(grid->own_cells, CELLS_WORTH_A_THREAD));
  return (int)greatest(
      1, useful <= 1 || getenv("OMP_NUM_THREADS") ? useful : least(useful, share_of_cores(solver)));
}

static bool has_initial_field(const rec_solver *solver) {
  return solver->problem.input[INPUT_INITIAL].kind != SOURCE_NONE;
}

/* With a preconditioner and nearly exact steps, further pairs cost more than they gain. */
static int choose_history(const struct options *options, const struct layout *layout) {
  if (options->history != AUTOMATIC) {
    return (int)options->history;
  }
  if (layout->form == FORM_LINEAR || layout->form == FORM_CALLBACKS) {
    return 5;
  }
  return layout->has_instrument || layout->has_filter ? 5 : 2;
}

static bool suits_newton(const rec_solver *solver, const struct options *options,
                         const struct model *model) {
  return newton_applies(model) && options->method == METHOD_AUTO && options->history == AUTOMATIC &&
         !has_initial_field(solver);
}

static struct layout choose_layout(const rec_solver *solver, const struct options *options,
                                   const struct grid *grid, enum purpose purpose) {
  const struct model model = choose_model(solver, options);
  struct layout layout = {
      .task = TASK_CG,
      .engine = {.precision = (enum precision)options->precision,
                 .instructions = widest_instructions(),
                 .threads = choose_threads(solver, options, grid),
                 .gives_way = options->threads == AUTOMATIC,
                 .communicator = solver->communicator && solver->communicator->ranks > 1
                                     ? solver->communicator
                                     : NULL,
                 .whole_tables = solver->problem.power_function != NULL},
      .has_instrument = has_instrument(&model.instrument),
      .has_noise_power = solver->problem.noise_spectrum.rows > 0,
      .has_filter = model.row && model.row->kind == FILTERED,
      .form = model.form,
      .grid = *grid};
  layout.engine.fft = options->fft == FFT_CHOICE_AUTO
                          ? faster_fft(grid, layout.engine.precision, layout.engine.instructions)
                      : options->fft == FFT_CHOICE_FFTW ? FFT_FFTW
                                                        : FFT_SIMD;
  layout.engine.wisdom = *rec_get(solver, "wisdom") ? rec_get(solver, "wisdom") : NULL;
  layout.probes = wants_fit(solver, purpose) ? probes_for(grid) : 0;
  layout.diagnoses = purpose != TO_SIMULATE && options->diagnoses;
  layout.draws = purpose != TO_SIMULATE && (options->diagnoses || options->samples > 0);
  if (purpose == TO_SIMULATE) {
    layout.task = TASK_SIMULATE;
  } else if (suits_newton(solver, options, &model)) {
    layout.task = TASK_NEWTON;
  } else if (options->method >= METHOD_LBFGS || has_initial_field(solver) ||
             model.form != FORM_LINEAR) {
    layout.task = TASK_LBFGS;
    layout.for_tao = options->method == METHOD_TAO;
    layout.history = layout.for_tao ? 1 : choose_history(options, &layout);
  } else {
    layout.constrains_mean = model.free_mean;
  }
  return layout;
}

struct run_plan plan_of(const rec_solver *solver, const struct layout *layout) {
  struct workspace workspace;
  workspace_plan(&workspace, layout);
  const int64_t rows =
      solver->problem.spectrum.rows + solver->problem.noise_spectrum.rows + solver->transfer.rows;
  arena_allow(&workspace.arena, "prior and instrument", rows * (int64_t)sizeof(struct node));
  arena_allow(&workspace.arena, "the solver itself", sizeof *solver);
  if (solver->communicator) {
    arena_allow(&workspace.arena, "MPI and PETSc",
                MPI_BYTES + solver->communicator->grid_copies * layout->grid.own_cells *
                                (int64_t)sizeof(double));
  }
  if (layout->for_tao) {
    arena_allow(&workspace.arena, "TAO",
                TAO_VECTORS * workspace.solution.length * (int64_t)sizeof(double));
  }
  if (solver->options.reserved_memory > 0) {
    arena_allow(&workspace.arena, "calling program", solver->options.reserved_memory);
  }
  const struct placement *placement = &workspace.engine.placement;
  const struct gpu *gpu = layout->engine.gpu;
  return (struct run_plan){*layout,
                           workspace.arena.plan,
                           placement->arena.plan,
                           {placement->arena.size, 0, placement->streamed_bytes, placement->batches,
                            gpu && !gpu->module},
                           placement->work_bytes >= 0};
}

int64_t least_device_bytes(const rec_solver *solver, struct layout layout) {
  layout.engine.device_budget = 0;
  return plan_of(solver, &layout).device.bytes;
}

/* What this solver holds now is given back before a new plan is allocated. */
static int64_t allowed_bytes(const rec_solver *solver) {
  if (solver->options.max_memory != AUTOMATIC) {
    return solver->options.max_memory;
  }
  const struct arena *held = &solver->state.workspace.arena;
  return least(machine_free_bytes(""), INT64_MAX / 2) / ranks_on_node(solver) +
         (held->mapping ? held->size : 0);
}

/* Ways to save memory, the most harmless first. The last one changes the model. */
static const struct saving {
  const char *option, *value;
} savings[] = {
    {"method", "cg"}, {"history", "1"}, {"precision", "single"}, {"threads", "1"}, {"mean", "0"}};

/* The plan with the savings in the bit set `chosen`; writes them as flags. */
static int64_t bytes_with(const rec_solver *solver, enum purpose purpose, unsigned chosen,
                          char *flags, size_t size) {
  struct options options = solver->options;
  flags[0] = '\0';
  for (int i = 0; i < COUNT_OF(savings); i++) {
    if (chosen >> i & 1) {
      options_set(&options, savings[i].option, savings[i].value);
      append(flags, size, "%s--%s %s", flags[0] ? " " : "", savings[i].option, savings[i].value);
    }
  }
  struct layout layout = choose_layout(solver, &options, &solver->plan.layout.grid, purpose);
  layout.engine.gpu = solver->plan.layout.engine.gpu;
  layout.engine.device_budget = solver->plan.layout.engine.device_budget;
  return plan_of(solver, &layout).host.bytes;
}

static rec_status refuse(const rec_solver *solver, enum purpose purpose, int64_t allowed) {
  const int64_t needed = solver->plan.host.bytes;
  /* Counting up tries each saving only after all mixtures of the more harmless ones. */
  char flags[128];
  unsigned best = 0;
  int64_t smallest = needed;
  for (unsigned chosen = 1; chosen < 1U << COUNT_OF(savings) && smallest > allowed; chosen++) {
    const int64_t bytes = bytes_with(solver, purpose, chosen, flags, sizeof flags);
    if (bytes < smallest) {
      best = chosen;
      smallest = bytes;
    }
  }
  bytes_with(solver, purpose, best, flags, sizeof flags);

  const bool automatic = solver->options.max_memory == AUTOMATIC;
  char remedy[512] = "";
  if (smallest <= allowed) {
    append(remedy, sizeof remedy, "it fits with %s (%s), or", flags, size_text(smallest).text);
  } else if (best) {
    append(remedy, sizeof remedy, "even with %s it needs %s, so use a smaller grid, or", flags,
           size_text(smallest).text);
  } else {
    append(remedy, sizeof remedy, "use a smaller grid, or");
  }
  return FAIL(REC_NO_MEMORY,
              "this run needs %lld bytes (%s)%s, but %lld bytes (%s) are %s; %s with --max-memory "
              "%lldM on a machine that has that much",
              (long long)needed, size_text(needed).text,
              solver->communicator ? " on each rank" : "", (long long)allowed,
              size_text(allowed).text, automatic ? "free" : "allowed by --max-memory", remedy,
              (long long)divide_up(needed, MEBIBYTE));
}

/* FFTW and OpenMP end the process when they are refused memory, so they must never be. */
static rec_status check_address_space(const rec_solver *solver) {
  enum { FOR_ALIGNMENT_AND_THE_HEAP = 4 * MEBIBYTE };
  const struct arena *held = &solver->state.workspace.arena;
  const int64_t room =
      least(machine_address_room(), INT64_MAX / 2) + (held->mapping ? held->size : 0);
  const int64_t stacks = (solver->plan.layout.engine.threads - 1) * machine_stack_bytes();
  const int64_t needed = solver->plan.host.bytes + stacks + FOR_ALIGNMENT_AND_THE_HEAP;
  if (needed <= room) {
    return REC_OK;
  }
  return FAIL(
      REC_NO_MEMORY,
      "this run needs %s of address space, with %s for the threads' stacks, but `ulimit -v` "
      "or `ulimit -d` leaves %s; raise that limit by %lld KiB, or use a smaller grid or "
      "fewer --threads",
      size_text(needed).text, size_text(stacks).text, size_text(room).text,
      (long long)divide_up(needed - room, 1024));
}

static rec_status plan_own_rank(rec_solver *solver, enum purpose purpose) {
  struct grid grid;
  TRY(grid_of_options(solver, &grid));
  const struct layout layout = choose_layout(solver, &solver->options, &grid, purpose);
  solver->plan = plan_of(solver, &layout);
  const struct model model = choose_model(solver, &solver->options);
  TRY(check_model(solver, &model, purpose == TO_SIMULATE));
  TRY(check_fit(solver, &model, purpose));
  TRY(purpose == TO_SIMULATE ? REC_OK : checkpoint_check_options(solver));
  TRY(choose_backend(solver, purpose));
  const struct workspace *held = &solver->state.workspace;
  if (solver->options.max_memory == AUTOMATIC && held->arena.mapping &&
      same_layout(&held->layout, &solver->plan.layout)) {
    return REC_OK;
  }
  const int64_t allowed = allowed_bytes(solver);
  return solver->plan.host.bytes <= allowed ? check_address_space(solver)
                                            : refuse(solver, purpose, allowed);
}

rec_status plan_run(rec_solver *solver, enum purpose purpose) {
  return agree(solver->communicator, plan_own_rank(solver, purpose));
}

rec_status rec_plan(rec_solver *solver, int64_t *bytes) {
  REQUIRE(solver);
  REQUIRE(bytes);
  const rec_status status = plan_run(solver, TO_PLAN);
  *bytes = solver->plan.host.bytes;
  return status;
}

static const char *part_of(const struct plan *plan, int index, int64_t *bytes) {
  if (index < 0 || index >= plan->parts) {
    return NULL;
  }
  if (bytes) {
    *bytes = plan->part[index].bytes;
  }
  return plan->part[index].name;
}

const char *rec_plan_part(const rec_solver *solver, int index, int64_t *bytes) {
  return solver ? part_of(&solver->plan.host, index, bytes) : NULL;
}

const char *rec_plan_device_part(const rec_solver *solver, int index, int64_t *bytes) {
  return solver ? part_of(&solver->plan.device, index, bytes) : NULL;
}

const rec_device_plan *rec_plan_device(rec_solver *solver) {
  if (!solver || !solver->plan.layout.engine.gpu) {
    return NULL;
  }
  solver->plan.public.least_bytes = least_device_bytes(solver, solver->plan.layout);
  return &solver->plan.public;
}
