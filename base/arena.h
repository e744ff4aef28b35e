/* Accounted allocation. A run lists its buffers first: that list is its memory plan. One mapping
 * then serves them all, so the plan and the allocation cannot disagree. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/error.h"

enum { ARENA_MOST_PARTS = 32, ARENA_MOST_BUFFERS = 2000 };

/* Buffers of one name are added up. */
struct plan {
  int parts;
  struct {
    const char *name;
    int64_t bytes;
  } part[ARENA_MOST_PARTS];
  int64_t bytes;
};

struct arena {
  struct plan plan;
  int buffers;
  struct {
    void **pointer;
    int64_t offset, bytes;
  } buffer[ARENA_MOST_BUFFERS];
  int64_t size;
  void *mapping;
};

/* arena_commit will point *pointer at `bytes` of zeros, aligned to 256. `name` must be static. */
void arena_request(struct arena *arena, const char *name, int64_t bytes, void **pointer);

/* What a request of that size adds to the arena. */
int64_t arena_span(int64_t bytes);

/* Counts memory that others allocate. */
void arena_allow(struct arena *arena, const char *name, int64_t bytes);

/* Points the buffers into arena->size bytes that someone else allocated. */
static inline void arena_distribute(const struct arena *arena, char *base) {
  for (int i = 0; i < arena->buffers; i++) {
    *arena->buffer[i].pointer = base + arena->buffer[i].offset;
  }
}

rec_status arena_commit(struct arena *arena);
void arena_release(struct arena *arena);

#endif
