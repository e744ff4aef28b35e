# Gravity: its operator, and the method that solves for the field behind it.
gravity_sources = \
  model/gravity/gravity.c model/gravity/gravity.h model/gravity/perturbation.c \
  model/gravity/perturbation.h model/gravity/settings.h model/gravity/sight.c model/gravity/sight.h \
  solver/gravity/method.c
gravity_kernel_headers = model/gravity/kernels.h solver/gravity/kernels.h
