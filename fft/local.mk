# The transforms on the CPU, and the engine's passes around them.
fft_sources = fft/simd/bundles.h fft/simd/lines.c fft/simd/lines.h \
  engine/cpu/algebra.c engine/cpu/algebra.h engine/cpu/columns.c engine/cpu/cpu_engine.c \
  engine/cpu/cpu_engine.h engine/cpu/cpu_passes.h engine/cpu/planes.c engine/cpu/slabs.c \
  engine/cpu/slabs.h

# Compiled for each precision and instruction set.
fft_loop_sources = fft/simd/bundles.c fft/simd/butterflies.h fft/simd/lanes.h
