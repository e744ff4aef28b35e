/* The CPU's `cells` and `modes` operations. */
#ifndef ENGINE_CPU_CPU_PASSES_H
#define ENGINE_CPU_CPU_PASSES_H

#include "engine/cpu/cpu_call.h"

void pass_over_planes(struct engine *engine, enum cell_pass kind, const struct call *call,
                      double *sums);
void pass_over_columns(struct engine *engine, enum direction direction, const struct call *call,
                       double *sums);

void pass_over_points(struct engine *engine, const struct call *call, int64_t count,
                      const struct vector *values, double *sums);
void cpu_interpolate(struct engine *engine, const struct point_pass *pass);
void cpu_spread(struct engine *engine, const struct point_pass *pass);
void cpu_multiply_sparse(struct engine *engine, const struct sparse_pass *pass);

#endif
