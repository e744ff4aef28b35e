/* Vector arithmetic on the CPU, each operation one pass over memory however many vectors it takes.
 */
#ifndef ENGINE_CPU_ALGEBRA_H
#define ENGINE_CPU_ALGEBRA_H

#include "base/team.h"
#include "engine/call.h"

struct algebra {
  const struct team *team;
  int64_t chunk; /* offset in a thread's scratch */
};

void algebra_init(struct algebra *algebra, struct team *team);

/* As engine_dots and engine_combine. */
void algebra_dots(const struct algebra *algebra, int left_count, struct vector *const *left,
                  int right_count, struct vector *const *right, double *products);
void algebra_combine(const struct algebra *algebra, struct vector *out, int count,
                     const double *factors, struct vector *const *terms);

#endif
