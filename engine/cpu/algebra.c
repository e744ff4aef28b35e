#include "engine/cpu/algebra.h"

#include "base/grid.h"

#include <string.h>

/* A chunk of a few vectors stays in the first-level cache; a grain is worth waking a thread. */
enum { CHUNK = 1024, GRAIN = 8 * CHUNK };

void algebra_init(struct algebra *algebra, struct team *team) {
  algebra->team = team;
  algebra->chunk = team_reserve(team, CHUNK * team->loops->real_bytes);
}

struct dots {
  const struct row_loops *loops;
  int left_count, right_count;
  struct vector *const *left, *const *right;
};

static void dots_task(const void *context, __attribute__((unused)) char *scratch, int64_t first,
                      int64_t end, double *sums) {
  const struct dots *dots = context;
  const struct row_loops *loops = dots->loops;
  for (int64_t at = first; at < end; at += CHUNK) {
    for (int i = 0; i < dots->left_count; i++) {
      for (int j = 0; j < dots->right_count; j++) {
        sums[i * dots->right_count + j] += loops->dot(
            element_of(dots->left[i], at), element_of(dots->right[j], at), least(CHUNK, end - at));
      }
    }
  }
}

void algebra_dots(const struct algebra *algebra, int left_count, struct vector *const *left,
                  int right_count, struct vector *const *right, double *products) {
  const struct dots dots = {algebra->team->loops, left_count, right_count, left, right};
  team_run(algebra->team, dots_task, &dots, left[0]->length, GRAIN, products,
           left_count * right_count);
}

struct combination {
  const struct algebra *algebra;
  struct vector *out;
  int count;
  const double *factors;
  struct vector *const *terms;
};

static void combine_task(const void *context, char *scratch, int64_t first, int64_t end,
                         __attribute__((unused)) double *sums) {
  const struct combination *sum = context;
  const struct row_loops *loops = sum->algebra->team->loops;
  void *chunk = scratch + sum->algebra->chunk;
  for (int64_t at = first; at < end; at += CHUNK) {
    const int64_t count = least(CHUNK, end - at);
    memset(chunk, 0, (size_t)(count * loops->real_bytes));
    for (int i = 0; i < sum->count; i++) {
      loops->add_scaled(sum->factors[i], element_of(sum->terms[i], at), count, chunk);
    }
    memcpy(element_of(sum->out, at), chunk, (size_t)(count * loops->real_bytes));
  }
}

void algebra_combine(const struct algebra *algebra, struct vector *out, int count,
                     const double *factors, struct vector *const *terms) {
  const struct combination combination = {algebra, out, count, factors, terms};
  team_run(algebra->team, combine_task, &combination, out->length, GRAIN, NULL, 0);
}
