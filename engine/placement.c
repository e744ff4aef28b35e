#include "engine/placement.h"

#include "base/team.h"

#include <math.h>

enum { LEAST_THREADS = 256, MOST_THREADS = 1 << 18, CELLS_PER_THREAD = 16, WARP = 32 };

/* A copy this long takes far longer than it takes to start. */
enum { AMPLE_SLOT_BYTES = 8 << 20 };

/* A guess at the host memory of the CUDA context and cuFFT, which no call reports. */
static const int64_t runtime_bytes = INT64_C(512) << 20;

static int64_t bytes_of(const struct vector *vector) {
  return vector->length * vector->element_bytes;
}

static bool can_stream(const struct vector *vector) {
  return vector->kind != VECTOR_TABLE && !vector->is_resident;
}

/* A slot must hold one plane of each operand of any kernel. */
static int64_t choose_slot_bytes(const struct grid *grid, int64_t real_bytes) {
  const int64_t plane_bytes =
      round_up(grid->n[1] * 2 * (grid->n[2] / 2 + 1) * real_bytes, SLOT_ALIGNMENT);
  const int64_t bytes =
      greatest(least(AMPLE_SLOT_BYTES, grid->n[0] * plane_bytes / 8), MOST_OPERANDS * plane_bytes);
  return round_up(greatest(bytes, (int64_t)MOST_VECTORS_IN_A_PASS * SLOT_ALIGNMENT),
                  SLOT_ALIGNMENT);
}

/* Gives the vector a place if the arena then stays within `budget`. */
static void offer(struct placement *placement, struct vector *vector, int64_t budget) {
  vector->on_device = arena_span(bytes_of(vector)) <= budget - placement->arena.size;
  if (vector->on_device) {
    arena_request(&placement->arena, vector->name, bytes_of(vector), &vector->values);
  } else {
    placement->streamed_bytes += bytes_of(vector);
  }
}

static void arrange(struct placement *placement, struct vector *vectors, int count, int batching,
                    bool streams) {
  struct arena *arena = &placement->arena;
  const int64_t *n = placement->grid->n;
  *arena = (struct arena){0};
  placement->streamed_bytes = placement->resident_bytes = 0;
  placement->batches = batches_of(batching);
  placement->work_bytes = gpu_work_area(placement->settings->gpu, placement->grid,
                                        placement->settings->precision, batching);
  arena_request(arena, "cuFFT work area", greatest(placement->work_bytes, 0), &placement->work);
  arena_request(arena, "partial sums", placement->partial_count * (int64_t)sizeof(double),
                &placement->partials);
  arena_request(arena, "partial sums", TEAM_MOST_SUMS * (int64_t)sizeof(double),
                &placement->totals);
  for (int i = 0; i < SLOTS && streams; i++) {
    arena_request(arena, "streaming slots", placement->slot_bytes, &placement->slots[i]);
  }
  placement->zeros_offset = arena->size;
  arena_request(arena, "transform buffer",
                n[0] * n[1] * 2 * (n[2] / 2 + 1) * real_bytes_of(placement->settings->precision),
                &placement->buffer);
  for (int i = 0; i < count; i++) {
    placement->resident_bytes += vectors[i].is_resident ? bytes_of(&vectors[i]) : 0;
    if (!can_stream(&vectors[i])) {
      offer(placement, &vectors[i], INT64_MAX);
    }
  }
  for (int seldom = 0; seldom < 2; seldom++) {
    for (int i = 0; i < count; i++) {
      if (can_stream(&vectors[i]) && vectors[i].is_seldom_used == seldom) {
        offer(placement, &vectors[i], streams ? placement->settings->device_budget : INT64_MAX);
      }
    }
  }
}

/* Lower is better: among plans that fit, the bytes streamed; then, among the rest, their size. */
static double cost(const struct placement *placement) {
  if (placement->work_bytes < 0) {
    return INFINITY;
  }
  const bool fits = placement->arena.size <= placement->settings->device_budget;
  return fits ? -1 / (1 + (double)placement->streamed_bytes) : (double)placement->arena.size;
}

/* Batches cost a few launches, and a streamed vector the bus at every pass. So the grid is
 * transformed at once only if no more vectors would fit otherwise. The finest batches are a last
 * resort. */
static void search(struct placement *placement, struct vector *vectors, int count) {
  double best_cost = INFINITY;
  int best = 2 * placement->settings->least_batching;
  for (int choice = best; choice < 2 * BATCHINGS; choice++) {
    if (best_cost == -1 || (best_cost < 0 && choice / 2 == BATCHINGS - 1)) {
      break;
    }
    arrange(placement, vectors, count, choice / 2, choice % 2);
    if (cost(placement) < best_cost) {
      best_cost = cost(placement);
      best = choice;
    }
  }
  arrange(placement, vectors, count, best / 2, best % 2);
}

void placement_plan(struct placement *placement, struct vector *vectors, int count,
                    struct arena *host) {
  placement->threads = LEAST_THREADS;
  while (placement->threads < least(MOST_THREADS, placement->grid->cells / CELLS_PER_THREAD)) {
    placement->threads *= 2;
  }
  placement->partial_count =
      greatest(KERNEL_SUMS * placement->threads, (int64_t)TEAM_MOST_SUMS * WARP);
  placement->slot_bytes =
      choose_slot_bytes(placement->grid, real_bytes_of(placement->settings->precision));
  placement->pinned_bytes =
      SLOTS * placement->slot_bytes + TEAM_MOST_SUMS * (int64_t)sizeof(double);
  search(placement, vectors, count);
  arena_allow(host, "pinned slots", placement->pinned_bytes);
  arena_allow(host, "CUDA runtime", runtime_bytes);
}
