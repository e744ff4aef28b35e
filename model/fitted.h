/* The numbers of a model that `--fit` can name. */
#ifndef MODEL_FITTED_H
#define MODEL_FITTED_H

#include "base/text.h"
#include "model/model.h"

enum { MOST_FITTED = 20 };

enum fitted_kind { FITTED_BIAS, FITTED_NOISE, FITTED_LEVEL, FITTED_PARAMETER };

struct fitted {
  const char *name; /* in the report */
  enum fitted_kind kind;
  int set, parameter; /* the second is its place among the model's, if it is one */
  double given, value, error;
};

/* Over all the data sets. */
struct fitted_list {
  int count;
  struct fitted at[MOST_FITTED];
};

/* A later data set's has its number, from 2. */
static inline struct phrase name_of_fitted(const struct fitted *fitted) {
  struct phrase name = {""};
  append(name.text, sizeof name.text, fitted->set > 0 ? "%s_%d" : "%s", fitted->name,
         fitted->set + 1);
  return name;
}

static inline double *place_in_model(const struct fitted *fitted, struct model *model) {
  double *const places[] = {[FITTED_BIAS] = &model->bias,
                            [FITTED_NOISE] = &model->noise_factor,
                            [FITTED_LEVEL] = &model->level,
                            [FITTED_PARAMETER] = &model->parameter[fitted->parameter]};
  return places[fitted->kind];
}

#endif
