# What the methods add for data at points.
point_solver_sources = \
  solver/points/crowds.c solver/points/crowds.h \
  solver/points/correlation.c solver/points/correlation.h solver/points/neighbours.c \
  solver/points/neighbours.h solver/points/vecchia.c solver/points/vecchia.h
point_loop_sources = solver/points/covariance_loops.c solver/points/covariance_loops.h
