/* What the host needs to know of a nonlinear model. */
#ifndef MODEL_MODELS_DESCRIPTION_H
#define MODEL_MODELS_DESCRIPTION_H

#include <stdbool.h>

enum { MOST_PARAMETERS = 8, MODEL_CONSTANTS = 4 };

struct parameter {
  const char *name;
  double above;    /* its lower limit */
  double fallback; /* NaN if there is no fixed one */
  bool is_required;
};

struct model_setting {
  const double *parameter;
  double bias, variance; /* of the field's prior on the grid */
  double unit, mean;
};

struct model_constants {
  double of[MODEL_CONSTANTS];
  double
      first_slack; /* a variance, for a model that needs the continuation of solver/nonlinear.c */
};

struct model_description {
  struct model_constants (*prepare)(const struct model_setting *setting);
  double (*filter)(const double *parameter, double k);
  double widest_rms; /* of bias times the prior, past which f degenerates; 0 for no limit */
  bool takes_bias;
  bool is_convex_for_counts;
  struct parameter parameters[MOST_PARAMETERS];
};

#endif
