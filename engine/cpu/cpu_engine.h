/* The engine on the CPU: its layout, memory and plans. */
#ifndef ENGINE_CPU_CPU_ENGINE_H
#define ENGINE_CPU_CPU_ENGINE_H

#include "engine/engine.h"

/* Part of workspace_plan. */
void cpu_engine_plan(struct engine *engine, struct arena *arena);

#endif
