/* The engine's passes over clouds, on the CPU. */
#ifndef ENGINE_CPU_CPU_CLOUDS_H
#define ENGINE_CPU_CPU_CLOUDS_H

#include "engine/clouds.h"

/* Returns the `state` of struct clouds. */
void *cpu_clouds_plan(struct workspace *workspace, const char *name);

void cpu_deposit(struct engine *engine, const struct cloud_call *call);
void cpu_gather(struct engine *engine, const struct cloud_call *call);
void cpu_locate(struct engine *engine, struct location_pass pass, const struct vector *displacement,
                const struct vector *position);

#endif
