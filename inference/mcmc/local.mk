# Markov chains, and the fits that they make.
mcmc_sources = \
  opt/langevin.c opt/langevin.h model/deviance.c model/deviance.h model/fitted.h \
  inference/mcmc/fit.c inference/mcmc/fit.h inference/mcmc/inertia.c inference/mcmc/inertia.h \
  inference/mcmc/layout.h inference/mcmc/metric.c inference/mcmc/metric.h \
  inference/mcmc/mixing.c inference/mcmc/mixing.h inference/mcmc/moments.c inference/mcmc/moments.h \
  inference/mcmc/potential.c inference/mcmc/potential.h inference/mcmc/sampler.c \
  inference/mcmc/sampler.h inference/mcmc/start.c inference/mcmc/start.h inference/mcmc/trace.c \
  inference/mcmc/trace.h inference/mcmc/turns.c inference/mcmc/turns.h inference/mcmc/unknowns.c \
  inference/mcmc/unknowns.h inference/mcmc/warm_up.c inference/mcmc/warm_up.h \
  setup/fitted_numbers.c setup/fitted_numbers.h report/chains.c report/chains.h api/chains.c \
  api/chains.h
mcmc_kernel_headers = inference/mcmc/kernels.h
if HAVE_CMOCKA
test_programs += tests/test_chains
endif
