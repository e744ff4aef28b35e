/* The engine on the CPU: its layout, memory and plans. */
#ifndef ENGINE_CPU_CPU_ENGINE_H
#define ENGINE_CPU_CPU_ENGINE_H

#include "engine/engine.h"

/* Part of workspace_plan, which then provides the buffer, and over several ranks the exchange. */
void cpu_engine_plan(struct engine *engine, struct arena *arena);

/* The least size of each of those. */
int64_t cpu_buffer_bytes(const struct cpu_engine *cpu);

/* After another engine has used them. Idle lanes read the padding, and must not meet a NaN. */
void cpu_clear_padding(const struct cpu_engine *cpu);

#endif
