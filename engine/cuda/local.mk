# The CUDA module. tests/local.mk builds the same sources against a test double.
cuda_host_sources = engine/cuda/device.c engine/cuda/device.h engine/cuda/launch.h engine/cuda/module.c engine/cuda/passes.c \
  engine/cuda/streaming.c engine/cuda/streaming.h engine/cuda/sums.c engine/cuda/sums.h engine/cuda/transfers.c \
  engine/cuda/clouds.c fft/cufft/transforms.c fft/cufft/transforms.h
EXTRA_DIST += engine/cuda/clouds.cuh engine/cuda/kernels.cuh engine/cuda/points.cuh kernels/cuda_loops.cu io/for_bundle.c

if HAVE_CUDA
pkglib_LTLIBRARIES += reconstruct-cuda.la
reconstruct_cuda_la_SOURCES = $(cuda_host_sources)
reconstruct_cuda_la_CPPFLAGS = $(AM_CPPFLAGS) -isystem $(CUDA_INCLUDE)
reconstruct_cuda_la_CFLAGS = $(serial_flags)
reconstruct_cuda_la_LDFLAGS = $(module_flags) -export-symbols-regex '^reconstruct_cuda$$' \
  $(CUDA_LDFLAGS)
reconstruct_cuda_la_LIBADD = $(cuda_objects) $(CUDA_LIBS)
cuda_objects = kernels/cuda-double.lo kernels/cuda-single.lo
CLEANFILES += $(cuda_objects)

# Without fused multiply-adds each cell's arithmetic is the CPU's; memory sets the speed anyway.
$(cuda_objects): kernels/cuda_loops.cu engine/cuda/kernels.cuh engine/cuda/points.cuh \
  engine/cuda/clouds.cuh engine/cuda/launch.h $(kernel_headers)
	$(AM_V_GEN)$(MKDIR_P) kernels && $(LIBTOOL) $(AM_V_lt) --tag=CC --mode=compile $(NVCC) \
	  -prefer-non-pic --compiler-options=-fPIC -std=c++20 --fmad=false $(CUDA_ARCHITECTURES) \
	  $(NVCC_WERROR) $(NVCCFLAGS) -I$(srcdir) -I$(srcdir)/include \
	  `case $@ in *single*) echo -DSINGLE_PRECISION;; esac` -c -o $@ $(srcdir)/kernels/cuda_loops.cu

# For scripts/bundle. Only the C library is left to the host.
static_libraries = .libs/libselftest.a .libs/libio.a .libs/libcore.a -Wl,-Bstatic $(HDF5_LIBS) \
  -lsz -laec -lz -lfftw3_omp $(FFTW_LIBS) -lgomp -Wl,-Bdynamic -lm
bundle: all bench/bench$(EXEEXT)
	$(CC) -s -o '$(BUNDLE)/reconstruct' $(AM_CPPFLAGS) $(srcdir)/io/for_bundle.c \
	  $(srcdir)/io/netcdf/absent.c $(reconstruct_OBJECTS) $(static_libraries)
	$(CC) -s -o '$(BUNDLE)/bench' $(bench_bench_OBJECTS) $(static_libraries)
	cp .libs/reconstruct-cuda.so '$(BUNDLE)'
	cp $(srcdir)/bench/run-on-gpu '$(BUNDLE)/run'
endif
