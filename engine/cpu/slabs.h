/* What the CPU's passes add when several ranks share the grid. */
#ifndef ENGINE_CPU_SLABS_H
#define ENGINE_CPU_SLABS_H

#include "engine/cpu/cpu_state.h"

rec_status slabs_connect(struct cpu_engine *cpu);
void slabs_disconnect(struct cpu_engine *cpu);

/* Where `count` columns of a transformed plane lie in the exchange buffer; NULL unless in one
 * piece. */
char *slabs_find(const struct cpu_engine *cpu, int64_t plane, int64_t first, int64_t count);

/* Between such columns, packed, and their pieces. */
void slabs_copy(const struct cpu_engine *cpu, int64_t plane, int64_t first, int64_t count,
                char *columns, bool to_pieces);

/* From the exchange buffer, or back to it. Returns the bytes sent. */
int64_t slabs_transpose(const struct cpu_engine *cpu, bool back);

#endif
