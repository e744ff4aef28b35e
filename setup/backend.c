#include "setup/backend.h"

#include "setup/gpu_trial.h"

/* A smaller grid takes the CPU about as long as CUDA takes to start. */
static const int64_t cells_worth_a_gpu = INT64_C(1) << 22;

/* Left free for cuFFT's plans and the kernels' code, and because not all free memory can be had. */
static int64_t margin(int64_t free_bytes) { return (INT64_C(128) << 20) + free_bytes / 32; }

static bool has_device_arrays(const struct request *request) {
  bool any = false;
  for (const struct request *set = request; set; set = set->next_set) {
    for (int i = 0; i < INPUT_COUNT * MOST_PARTS; i++) {
      any = any || source_of(&set->problem, (enum input)(i / MOST_PARTS), i % MOST_PARTS).kind ==
                       SOURCE_DEVICE_ARRAY;
    }
  }
  return any;
}

static rec_status choose_budget(const struct backend *backend, const struct request *request,
                                const struct assembly *held, struct layout *layout) {
  const int64_t option = request->options.max_device_memory;
  const bool holds_device = is_allocated(held) && held->layout.engine.gpu;
  layout->engine.device_budget = held->layout.engine.device_budget;
  if (holds_device && option == backend->held_option && same_layout(&held->layout, layout)) {
    return REC_OK;
  }
  struct gpu *gpu = layout->engine.gpu;
  layout->engine.device_budget = option == AUTOMATIC ? INT64_MAX : option;
  if (gpu->module) {
    TRY(gpu_describe(gpu));
    const int64_t free_bytes =
        gpu->device.free_bytes + (holds_device ? held->workspace.engine.placement.arena.size : 0);
    layout->engine.device_budget =
        least(layout->engine.device_budget, greatest(0, free_bytes - margin(free_bytes)));
  }
  return REC_OK;
}

static rec_status refuse(const struct request *request, const struct run_plan *plan) {
  const int64_t needed = plan->device.bytes;
  const int64_t budget = plan->layout.engine.device_budget;
  const bool is_option = budget == request->options.max_device_memory;
  char remedy[256] = "";
  if (is_option) {
    append(remedy, sizeof remedy, "give --max-device-memory %lldM or more, or ",
           (long long)divide_up(needed, 1 << 20));
  }
  struct layout single = plan->layout;
  single.engine.precision = PRECISION_SINGLE;
  if (least_device_bytes(request, single) <= budget) {
    append(remedy, sizeof remedy, "use --precision single, or ");
  }
  return FAIL(
      REC_NO_MEMORY,
      "%s: it needs a minimum of %lld bytes (%s) on the device, with every vector "
      "streamed%s, but %lld bytes (%s) are %s; %suse --backend cpu",
      is_option ? "the run is too big for its device budget" : "the run is too big for this card",
      (long long)needed, size_text(needed).text,
      plan->public.point_bytes > 0 ? " save those of the points" : "", (long long)budget,
      size_text(budget).text, is_option ? "allowed by --max-device-memory" : "to be had", remedy);
}

/* Sets *plan even if it does not fit. */
static rec_status plan_on_gpu(struct backend *backend, const struct request *request,
                              const struct assembly *held, struct run_plan *plan) {
  struct layout layout = plan->layout;
  struct gpu *gpu = &backend->gpu;
  move_to_gpu(&layout, gpu);
  gpu->failure.status = REC_OK;
  layout.engine.least_batching = backend->least_batching;
  TRY(choose_budget(backend, request, held, &layout));
  *plan = plan_of(request, &layout);
  TRY(failure_status(&gpu->failure));
  if (!plan->can_transform) {
    return FAIL(
        REC_NO_MEMORY,
        "the run is too big for this card: cuFFT cannot plan its transforms, even in batches; free "
        "some of its memory, or use sides with small prime factors or --backend cpu");
  }
  return plan->device.bytes <= layout.engine.device_budget ? REC_OK : refuse(request, plan);
}

static rec_status use_cpu(struct backend *backend, bool is_warning, const char *reason) {
  snprintf(backend->detail, sizeof backend->detail, "%s", reason);
  backend->detail_is_warning = is_warning;
  return REC_OK;
}

static void name_gpu(struct backend *backend) {
  snprintf(backend->detail, sizeof backend->detail, "device %d, %s", backend->gpu.device.ordinal,
           backend->gpu.device.name);
  backend->detail_is_warning = false;
}

static rec_status choose_automatically(struct backend *backend, const struct request *request,
                                       const struct assembly *held, struct run_plan *chosen) {
  if (chosen->layout.grid.cells < cells_worth_a_gpu) {
    return use_cpu(backend, false, "the grid is too small to gain from a GPU");
  }
  if (!backend->has_looked) {
    gpu_open(&backend->gpu);
    backend->has_looked = true;
  }
  if (!backend->gpu.module) {
    return use_cpu(backend, false, backend->gpu.absence.message);
  }
  struct run_plan plan = *chosen;
  if (backend->trial.status == REC_OK && plan_on_gpu(backend, request, held, &plan) != REC_OK) {
    return use_cpu(backend, true, rec_error());
  }
  /* A plan may be asked for before the model has its parameters. */
  struct model model = choose_model(request, &request->options);
  const bool is_complete = read_parameters(&request->options, &model) == REC_OK;
  if (backend->trial.status == REC_OK && !backend->has_passed_trial && is_complete &&
      compare_gpu_with_cpu(request, &model, &plan) != REC_OK) {
    keep_failure(&backend->trial, REC_SYSTEM_FAILURE, "the GPU failed a trial solve: %s",
                 rec_error());
  }
  if (backend->trial.status != REC_OK) {
    return use_cpu(backend, true, backend->trial.message);
  }
  backend->has_passed_trial |= is_complete;
  *chosen = plan;
  name_gpu(backend);
  return REC_OK;
}

rec_status choose_backend(struct backend *backend, const struct request *request,
                          const struct assembly *held, enum purpose purpose,
                          struct run_plan *plan) {
  const bool needs_device = has_device_arrays(request);
  if (plan->layout.engine.communicator) {
    return needs_device || request->options.backend == BACKEND_CUDA
               ? BAD_INPUT("--backend cuda runs on one rank only; use one, or --backend cpu")
               : use_cpu(backend, false, "there are several ranks");
  }
  if (request->options.backend == BACKEND_CPU) {
    return needs_device ? BAD_INPUT("--backend cpu cannot read a device array; use rec_set_grid, "
                                    "or the back end cuda")
                        : use_cpu(backend, false, "as asked");
  }
  if (request->options.backend == BACKEND_AUTO && !needs_device) {
    return purpose == TO_SIMULATE ? use_cpu(backend, false, "a simulation gains little from a GPU")
                                  : choose_automatically(backend, request, held, plan);
  }
  if (!backend->gpu.module) {
    gpu_open(&backend->gpu);
  }
  if (!backend->gpu.module && purpose != TO_PLAN) {
    return gpu_refusal(&backend->gpu);
  }
  name_gpu(backend);
  return plan_on_gpu(backend, request, held, plan);
}
