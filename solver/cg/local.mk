# The linear model in data space.
cg_sources = solver/cg/completion.c solver/cg/completion.h solver/cg/data_space.c solver/cg/dual.c \
  solver/cg/dual.h solver/cg/grading.c solver/cg/grading.h solver/cg/preconditioner.c \
  solver/cg/preconditioner.h solver/cg/refinement.c solver/cg/refinement.h solver/cg/zones.h \
  solver/cg/patches.c solver/cg/patches.h solver/cg/rivalry.c solver/cg/rivalry.h \
  solver/cg/salvage.c solver/cg/salvage.h \
  solver/cg/system.h solver/cg/tiling.c solver/cg/tiling.h
cg_loop_sources = opt/packed_cholesky.c opt/packed_cholesky.h
cg_kernel_headers = solver/cg/completion_kernels.h solver/cg/data_space_kernels.h \
  solver/cg/grading_kernels.h solver/cg/kernels.h solver/cg/preconditioner_kernels.h \
  solver/cg/refinement_kernels.h solver/cg/salvage_kernels.h

if HAVE_CMOCKA
test_programs += tests/test_hard_problems tests/test_mixed
hard_sample_sources = tests/hard_sample.c tests/hard_sample.h
tests_test_hard_problems_SOURCES = tests/test_hard_problems.c $(hard_sample_sources)
tests_test_mixed_SOURCES = tests/test_mixed.c $(hard_sample_sources)
tests_test_resume_SOURCES = tests/test_resume.c $(hard_sample_sources)
endif
