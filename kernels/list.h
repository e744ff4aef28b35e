/* Every kernel. Each back end and the self-test take them from here. */
#ifndef KERNELS_LIST_H
#define KERNELS_LIST_H

#include "engine/basic_kernels.h"
#include "inference/inference_kernels.h"
#include "inference/mcmc/kernels.h"
#include "model/gravity/kernels.h"
#include "model/joint/kernels.h"
#include "model/models/all.h"
#include "model/posterior_kernels.h"
#include "solver/cg/kernels.h"
#include "solver/gauss_newton_kernels.h"
#include "solver/gravity/kernels.h"
#include "solver/joint/kernels.h"
#include "solver/linearisation_kernels.h"
#include "solver/newton_kernels.h"
#include "solver/nonlinear_kernels.h"
#include "solver/tangent_kernels.h"
#include "solver/whitened_kernels.h"

#define ALL_KERNELS(CELL, MODE)                                                                    \
  BASIC_KERNELS(CELL, MODE)                                                                        \
  LIKELIHOOD_KERNELS(CELL, MODE)                                                                   \
  STORED_MAP_KERNELS(CELL, MODE)                                                                   \
  MODEL_KERNELS(CELL, MODE)                                                                        \
  GRAVITY_KERNELS(CELL, MODE)                                                                      \
  POSTERIOR_KERNELS(CELL, MODE)                                                                    \
  CG_KERNELS(CELL, MODE)                                                                           \
  NEWTON_KERNELS(CELL, MODE)                                                                       \
  GAUSS_NEWTON_KERNELS(CELL, MODE)                                                                 \
  LINEARISATION_KERNELS(CELL, MODE)                                                                \
  TANGENT_KERNELS(CELL, MODE)                                                                      \
  WHITENED_KERNELS(CELL, MODE)                                                                     \
  NONLINEAR_KERNELS(CELL, MODE)                                                                    \
  GRAVITY_METHOD_KERNELS(CELL, MODE)                                                               \
  JOINT_KERNELS(CELL, MODE)                                                                        \
  JOINT_METHOD_KERNELS(CELL, MODE)                                                                 \
  INFERENCE_KERNELS(CELL, MODE)                                                                    \
  MCMC_KERNELS(CELL, MODE)

#define WAVE_KERNELS(WAVE) GRAVITY_WAVE_KERNELS(WAVE) GRAVITY_METHOD_WAVE_KERNELS(WAVE)

#define EVERY_KERNEL(X) ALL_KERNELS(X, X) WAVE_KERNELS(X)

#define KERNEL_NUMBER(name) name##_number,
enum { EVERY_KERNEL(KERNEL_NUMBER) KERNEL_COUNT };

FOR_CALLERS(extern const struct kernel *const all_kernels[KERNEL_COUNT];)

#endif
