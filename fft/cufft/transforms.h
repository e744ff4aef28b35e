/* In-place cuFFT transforms of the buffer: at once, or in batches of planes and then of columns. */
#ifndef FFT_CUFFT_TRANSFORMS_H
#define FFT_CUFFT_TRANSFORMS_H

#include "base/grid.h"
#include "base/variants.h"

#include <cuda_runtime_api.h>
#include <cufft.h>

enum stage_name { TO_MODES, TO_CELLS, COLUMNS, STAGES };

/* `units` transforms, `spacing` bytes apart. The second plan is for a shorter last batch. */
struct stage {
  int64_t units, batch, spacing;
  int plan_count;
  cufftHandle plans[2];
};

/* On the device. */
struct transform_memory {
  void *buffer, *work;
  int64_t batches, work_bytes;
};

struct transforms {
  enum precision precision;
  char *buffer;
  struct stage stages[STAGES]; /* COLUMNS has no units if the grid is transformed at once */
};

/* The bytes for a grid transformed in `batches` pieces; -1 if cuFFT cannot plan those. */
int64_t transforms_work_area(const struct grid *grid, enum precision precision, int64_t batches,
                             struct failure *failure);

void transforms_start(struct transforms *transforms, const struct grid *grid,
                      enum precision precision, const struct transform_memory *memory,
                      struct failure *failure);
void transforms_stop(struct transforms *transforms);

/* Queues one stage. `sign` matters to COLUMNS alone. */
void transforms_run(const struct transforms *transforms, enum stage_name name, int sign,
                    cudaStream_t stream, struct failure *failure);

#endif
