# The transforms on the CPU, and the engine's passes around them.
fft_sources = fft/lines.h fft/simd/bundles.h fft/simd/line_plan.c fft/simd/line_plan.h \
  fft/fftw/batch_plan.c fft/fftw/batch_plan.h fft/fftw/packing.h fft/fftw/planner.c \
  fft/fftw/planner.h fft/fftw/wisdom.c fft/fftw/wisdom.h \
  engine/cpu/algebra.c engine/cpu/algebra.h engine/cpu/by_fftw.c engine/cpu/by_simd.c \
  engine/cpu/columns.c engine/cpu/cpu_engine.c engine/cpu/cpu_engine.h engine/cpu/cpu_passes.h \
  engine/cpu/cpu_state.h engine/cpu/cpu_transforms.h engine/cpu/fft_choice.c \
  engine/cpu/fft_choice.h engine/cpu/planes.c engine/cpu/slabs.c engine/cpu/slabs.h

# Compiled for each precision and instruction set.
fft_loop_sources = fft/fftw/packing.c fft/simd/bundle_loops.c fft/simd/butterflies.h fft/simd/lanes.h

EXTRA_DIST += bench/transforms.py scripts/check-arm
