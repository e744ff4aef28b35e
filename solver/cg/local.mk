# The linear model in data space.
cg_sources = solver/cg/completion.c solver/cg/completion.h solver/cg/data_space.c solver/cg/dual.c \
  solver/cg/dual.h solver/cg/grading.c solver/cg/grading.h solver/cg/preconditioner.c \
  solver/cg/preconditioner.h solver/cg/refinement.c solver/cg/refinement.h solver/cg/zones.h \
  solver/cg/system.h
cg_kernel_headers = solver/cg/completion_kernels.h solver/cg/data_space_kernels.h \
  solver/cg/grading_kernels.h solver/cg/kernels.h solver/cg/preconditioner_kernels.h \
  solver/cg/refinement_kernels.h
