/* A problem as the caller states it, in the caller's units. With several data sets there is one for
 * each, in a list, and the first states the prior, the initial field and the truth. */
#ifndef MODEL_PROBLEM_H
#define MODEL_PROBLEM_H

#include "base/source.h"
#include "engine/intake.h"
#include "model/model.h"
#include "model/points/point_set.h"
#include "model/spectrum.h"
#include "model/trend.h"

enum input { INPUT_DATA, INPUT_NOISE, INPUT_MASK, INPUT_INITIAL, INPUT_TRUTH, INPUT_COUNT };

enum { MOST_PARTS = 8 }; /* components of a data set, or fields */

struct problem {
  struct grid grid;
  struct model model;
  struct spectrum spectrum, noise_spectrum;
  struct field_spectra field_spectra; /* in place of the spectrum */
  rec_power_function power_function;  /* likewise */
  void *power_context;
  uint64_t revision; /* rises with each change to those, which the prior's tables must follow */

  struct trend trend;

  const char *spectrum_label, *noise_spectrum_label, *transfer_label, *psf_label;
  struct source input[INPUT_COUNT]; /* of the first component or field */
  struct source later_parts[INPUT_COUNT][MOST_PARTS - 1];
  bool is_numbered[INPUT_COUNT]; /* or else `input` serves all parts */
  enum noise_kind noise_kind;
  bool is_fitting_noise;

  bool wants_free_mean; /* wherever the data show one */
  bool sigma_is_fitted;

  struct point_table tables[TABLE_KINDS];
  struct point_frame frame;
  /* Once a run has read the tables; or NULL. */
  const struct point_set *points;
  const struct catalogue *catalogue;

  struct problem *next_set;
};

static inline struct problem *problem_of_set(struct problem *first, int set) {
  struct problem *problem = first;
  for (int i = 0; i < set; i++) {
    problem = problem->next_set;
  }
  return problem;
}

static inline bool has_table(const struct problem *problem, enum table_kind kind) {
  return problem->tables[kind].rows > 0;
}

/* Visits this rank's data, in cells or at points. */
static inline bool next_block_of_data(const struct problem *problem, struct block *block) {
  return next_block_of(&problem->grid, problem->points ? &problem->points->places.extent : NULL,
                       block);
}

/* Of the data, noise and mask, if they have one axis of their own; else 0. */
static inline int64_t flat_length_of_data(const struct problem *problem, int64_t of_operator) {
  return has_table(problem, TABLE_POINTS) ? problem->tables[TABLE_POINTS].rows : of_operator;
}

static inline struct source source_of(const struct problem *problem, enum input input, int part) {
  struct source source = part > 0 && problem->is_numbered[input]
                             ? problem->later_parts[input][part - 1]
                             : problem->input[input];
  source.label = problem->input[input].label;
  return source;
}

/* The first set's that is not linear, or else the first's: the one that advice is about. */
static inline const struct model *hardest_model(const struct problem *problem) {
  const struct problem *set = problem;
  while (set && is_linear(&set->model)) {
    set = set->next_set;
  }
  return &(set ? set : problem)->model;
}

/* A lopsided point-spread function moves a trend by its centroid. This moves it back. */
static inline struct trend trend_in_field(const struct problem *problem, struct trend in_data) {
  memcpy(in_data.shift, problem->model.instrument.psf.centroid, sizeof in_data.shift);
  return in_data;
}

static inline const struct spectrum *spectrum_of_field(const struct problem *problem, int field) {
  return problem->field_spectra.fields > 0 ? &problem->field_spectra.of_field[field]
                                           : &problem->spectrum;
}

#endif
