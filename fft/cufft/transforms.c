#include "fft/cufft/transforms.h"

static bool succeeded(cufftResult result, const char *call, struct failure *failure) {
  if (result == CUFFT_ALLOC_FAILED) {
    keep_failure(failure, REC_NO_MEMORY,
                 "the run is too big for what is free on this card (cuFFT has no room for its "
                 "plans); give a smaller --max-device-memory, or use --backend cpu");
  } else if (result != CUFFT_SUCCESS) {
    keep_failure(failure, REC_SYSTEM_FAILURE,
                 "the CUDA device failed in %s: cuFFT error %d; check the card and its free memory "
                 "with nvidia-smi, run "
                 "reconstruct selftest, or use --backend cpu",
                 call, (int)result);
  }
  return result == CUFFT_SUCCESS;
}

/* cuFFT's advanced layout, for real and for complex numbers. */
struct shape {
  int rank;
  long long n[3], real_embed[3], complex_embed[3];
  long long stride, real_distance, complex_distance;
};

/* Of a transform along the axes from `first_axis` on. A map has no middle axis. */
static struct shape real_shape(const int64_t *n, int first_axis) {
  struct shape shape = {.stride = 1, .complex_distance = 1};
  for (int axis = first_axis; axis < 3; axis++) {
    if (n[axis] > 1) {
      const int64_t kept = axis == 2 ? n[2] / 2 + 1 : n[axis];
      shape.n[shape.rank] = n[axis];
      shape.complex_embed[shape.rank] = kept;
      shape.real_embed[shape.rank++] = axis == 2 ? 2 * kept : kept;
      shape.complex_distance *= kept;
    }
  }
  shape.real_distance = 2 * shape.complex_distance;
  return shape;
}

static cufftResult make_plan(cufftHandle plan, enum precision precision, enum stage_name name,
                             struct shape shape, int64_t batch, size_t *work) {
  static const cufftType types[][STAGES] = {[PRECISION_DOUBLE] = {CUFFT_D2Z, CUFFT_Z2D, CUFFT_Z2Z},
                                            [PRECISION_SINGLE] = {CUFFT_R2C, CUFFT_C2R, CUFFT_C2C}};
  const bool real_in = name == TO_MODES;
  const bool real_out = name == TO_CELLS;
  return cufftMakePlanMany64(
      plan, shape.rank, shape.n, real_in ? shape.real_embed : shape.complex_embed, shape.stride,
      real_in ? shape.real_distance : shape.complex_distance,
      real_out ? shape.real_embed : shape.complex_embed, shape.stride,
      real_out ? shape.real_distance : shape.complex_distance, types[precision][name], batch, work);
}

/* Raises *work to what the stage's plans need. */
static cufftResult plan_stage(struct transforms *transforms, enum stage_name name,
                              struct shape shape, int64_t units, int64_t batches, int64_t *work) {
  struct stage *stage = &transforms->stages[name];
  const int64_t complex_bytes = transforms->precision == PRECISION_SINGLE ? 8 : 16;
  *stage = (struct stage){units, divide_up(units, batches),
                          .spacing = shape.complex_distance * complex_bytes};
  const int64_t sizes[] = {stage->batch, units % stage->batch};
  cufftResult result = CUFFT_SUCCESS;
  for (int i = 0; i < COUNT_OF(sizes) && sizes[i] > 0 && result == CUFFT_SUCCESS; i++) {
    size_t bytes = 0;
    result = cufftCreate(&stage->plans[i]);
    stage->plan_count += result == CUFFT_SUCCESS;
    result = result ? result : cufftSetAutoAllocation(stage->plans[i], 0);
    result = result
                 ? result
                 : make_plan(stage->plans[i], transforms->precision, name, shape, sizes[i], &bytes);
    *work = greatest(*work, (int64_t)bytes);
  }
  return result;
}

static cufftResult plan_stages(struct transforms *transforms, const struct grid *grid,
                               int64_t batches, int64_t *work) {
  const int64_t *n = grid->n;
  const bool at_once = batches == 1 || n[0] == 1;
  const struct shape real = real_shape(n, at_once ? 0 : 1);
  cufftResult result = plan_stage(transforms, TO_MODES, real, at_once ? 1 : n[0], batches, work);
  result =
      result ? result : plan_stage(transforms, TO_CELLS, real, at_once ? 1 : n[0], batches, work);
  if (result || at_once) {
    return result;
  }
  const struct shape column = {
      1, {n[0]}, .complex_embed = {n[0]}, .stride = real.complex_distance, .complex_distance = 1};
  return plan_stage(transforms, COLUMNS, column, real.complex_distance, batches, work);
}

int64_t transforms_work_area(const struct grid *grid, enum precision precision, int64_t batches,
                             struct failure *failure) {
  struct transforms transforms = {.precision = precision};
  int64_t work = 0;
  const cufftResult result = plan_stages(&transforms, grid, batches, &work);
  transforms_stop(&transforms);
  /* Smaller batches may do where these sizes do not. */
  if (result == CUFFT_INVALID_SIZE || result == CUFFT_NOT_SUPPORTED ||
      result == CUFFT_ALLOC_FAILED) {
    return -1;
  }
  return succeeded(result, "planning a transform", failure) ? work : -1;
}

void transforms_start(struct transforms *transforms, const struct grid *grid,
                      enum precision precision, const struct transform_memory *memory,
                      struct failure *failure) {
  *transforms = (struct transforms){.precision = precision, .buffer = memory->buffer};
  int64_t work = 0;
  if (!succeeded(plan_stages(transforms, grid, memory->batches, &work), "planning a transform",
                 failure)) {
    return;
  }
  if (work > memory->work_bytes) {
    keep_failure(failure, REC_SYSTEM_FAILURE,
                 "cuFFT now needs a work area of %lld bytes, having asked for %lld; keep a solver "
                 "on one device",
                 (long long)work, (long long)memory->work_bytes);
  }
  /* They run in one stream, one at a time, and so can share it. */
  for (int name = 0; name < STAGES; name++) {
    for (int i = 0; i < transforms->stages[name].plan_count; i++) {
      succeeded(cufftSetWorkArea(transforms->stages[name].plans[i], memory->work),
                "cufftSetWorkArea", failure);
    }
  }
}

void transforms_stop(struct transforms *transforms) {
  for (int name = 0; name < STAGES; name++) {
    for (struct stage *stage = &transforms->stages[name]; stage->plan_count > 0;) {
      cufftDestroy(stage->plans[--stage->plan_count]);
    }
  }
}

static cufftResult execute(cufftHandle plan, enum precision precision, enum stage_name name,
                           int sign, void *data) {
  const bool single = precision == PRECISION_SINGLE;
  switch (name) {
  case TO_MODES:
    return single ? cufftExecR2C(plan, data, data) : cufftExecD2Z(plan, data, data);
  case TO_CELLS:
    return single ? cufftExecC2R(plan, data, data) : cufftExecZ2D(plan, data, data);
  default:
    return single ? cufftExecC2C(plan, data, data, sign) : cufftExecZ2Z(plan, data, data, sign);
  }
}

void transforms_run(const struct transforms *transforms, enum stage_name name, int sign,
                    cudaStream_t stream, struct failure *failure) {
  const struct stage *stage = &transforms->stages[name];
  for (int i = 0; i < stage->plan_count && failure->status == REC_OK; i++) {
    succeeded(cufftSetStream(stage->plans[i], stream), "cufftSetStream", failure);
  }
  for (int64_t first = 0; first < stage->units && failure->status == REC_OK;
       first += stage->batch) {
    const cufftHandle plan = stage->plans[first + stage->batch > stage->units];
    succeeded(execute(plan, transforms->precision, name, sign,
                      transforms->buffer + first * stage->spacing),
              "a transform", failure);
  }
}
