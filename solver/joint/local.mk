# The methods for a joint posterior.
joint_solver_sources = \
  solver/joint/channel_preconditioner.c solver/joint/channel_preconditioner.h \
  solver/joint/coarse_grid.c solver/joint/coarse_grid.h solver/joint/dual.c solver/joint/dual.h \
  solver/joint/dual_preconditioner.h solver/joint/hole_term.c solver/joint/hole_term.h \
  solver/joint/methods.c solver/joint/methods.h solver/joint/newton.c solver/joint/newton.h \
  solver/joint/normal_cg.c solver/joint/normal_cg.h solver/joint/primal.c solver/joint/primal.h \
  solver/joint/stationary.c solver/joint/stationary.h solver/joint/strip_inverse.c \
  solver/joint/strip_inverse.h
