/* A problem as the caller states it, in the caller's units. */
#ifndef MODEL_PROBLEM_H
#define MODEL_PROBLEM_H

#include "base/source.h"
#include "engine/intake.h"
#include "model/model.h"
#include "model/spectrum.h"
#include "model/trend.h"

enum input { INPUT_DATA, INPUT_NOISE, INPUT_MASK, INPUT_INITIAL, INPUT_TRUTH, INPUT_COUNT };

struct problem {
  struct grid grid;
  struct model model;
  struct spectrum spectrum, noise_spectrum;
  rec_power_function power_function; /* in place of the spectrum */
  void *power_context;
  uint64_t revision; /* rises with each change to those, which the prior's tables must follow */

  struct trend trend;

  const char *spectrum_label, *noise_spectrum_label, *transfer_label;
  struct source input[INPUT_COUNT];
  enum noise_kind noise_kind;
  bool is_fitting_noise;
};

#endif
