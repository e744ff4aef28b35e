/* The commonest uses of the engine. */
#ifndef ENGINE_VECTOR_ALGEBRA_H
#define ENGINE_VECTOR_ALGEBRA_H

#include "engine/engine.h"

/* These five also take stacks. */
void vector_zero(struct engine *engine, struct vector *vector);
void vector_copy(struct engine *engine, struct vector *from, struct vector *to);

/* sum = a + factor b. It may be either of them. */
void vector_add(struct engine *engine, struct vector *a, double factor, struct vector *b,
                struct vector *sum);

/* A factor of 0 also clears a NaN. */
void vector_scale(struct engine *engine, double factor, struct vector *vector);

double vector_dot(struct engine *engine, struct vector *a, struct vector *b);

/* 1 in one cell of the first plane, and 0 in all others. */
void vector_set_one_cell(struct engine *engine, struct vector *cells, int64_t cell);

void vector_to_modes(struct engine *engine, const struct vector *cells, struct vector *modes);
void vector_to_cells(struct engine *engine, const struct vector *modes, struct vector *cells);

/* Multiplies each mode by its entry in a table. One of the vectors may hold modes in place of
 * cells, which spares a transform. They may be the same. */
void vector_filter(struct engine *engine, const struct vector *table, const struct vector *from,
                   struct vector *to);

#endif
