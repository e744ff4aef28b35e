/* The rule behind --fft auto. */
#ifndef ENGINE_CPU_FFT_CHOICE_H
#define ENGINE_CPU_FFT_CHOICE_H

#include "engine/engine.h"

/* It looks at the whole grid, so ranks on like processors agree. */
enum fft_library faster_fft(const struct grid *grid, enum precision precision,
                            enum instructions instructions);

#endif
