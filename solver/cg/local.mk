# The linear model in data space.
cg_sources = solver/cg/data_space.c solver/cg/preconditioner.c solver/cg/preconditioner.h
cg_kernel_headers = solver/cg/data_space_kernels.h solver/cg/kernels.h \
  solver/cg/preconditioner_kernels.h
