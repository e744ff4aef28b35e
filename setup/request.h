/* All that the caller has stated, and the one model and grid that it amounts to. Each data set has
 * a request, in a list. All hold the common options, and the first holds everything else that is
 * common. */
#ifndef SETUP_REQUEST_H
#define SETUP_REQUEST_H

#include "base/communicator.h"
#include "model/problem.h"
#include "setup/options.h"

/* To lend is to hand the objective to another optimiser than ours. */
enum purpose { TO_PLAN, TO_SOLVE, TO_LEND, TO_CHECK_GRADIENT, TO_SIMULATE };

/* The labels that follow the input grids'. */
enum { LABEL_POWER = INPUT_COUNT, LABEL_NOISE_POWER, LABEL_TRANSFER, LABEL_PSF, LABEL_COUNT };

struct request {
  struct grid window;     /* the caller's, without padding */
  struct problem problem; /* its grid and model are those of the last run */
  struct options options;
  unsigned stated_revision;          /* of the options, when those were set */
  bool power_is_auto, sigma_is_auto; /* as the caller has said */
  bool has_own_power;  /* or else the problem's spectrum is the last estimate, if any */
  bool needs_double;   /* in place of mixed precision, for the run at hand */
  bool has_ample_room; /* as in struct engine_settings, for that run */
  bool starts_afresh;  /* that run, whatever its checkpoint holds */

  /* What a first look at the data has found, for the solve at hand. */
  bool has_chosen_padding;
  int64_t chosen_padding[3];
  double data_range;

  struct transfer transfer;
  struct psf psf;
  struct callers_multiplier multiplier;
  uint64_t gains_revision; /* rises with each change to those two */
  struct callers_functions callers;
  struct callers_operator callers_operator;
  char *labels[LABEL_COUNT]; /* the caller's, if any */
  char *table_labels[TABLE_KINDS];
  int64_t room_for_points[TABLE_KINDS]; /* on this rank, by the last plan */
  bool lacks_grid;                      /* until one is chosen from the points */
  struct request *next_set;
  const struct request *first_set; /* NULL in that one */
  struct communicator *communicator;

  /* For the plan: the size of the solver that holds this, and its room to try layouts in, which
   * would not fit on a small thread's stack. */
  int64_t handle_bytes;
  struct assembly *draft;
};

static inline bool has_initial_field(const struct request *request) {
  return request->problem.input[INPUT_INITIAL].kind != SOURCE_NONE;
}

/* Whether one set has points to interpolate to. */
static inline bool interpolates(const struct request *set) {
  return has_table(&set->problem, TABLE_POINTS) || has_table(&set->problem, TABLE_TARGETS);
}

/* These two are of all the sets. */
bool any_set_has_table(const struct request *request, enum table_kind kind);
bool has_any_table(const struct request *request);

struct point_frame frame_of(const struct options *options);

/* Such functions must know the padded grid. */
static inline bool calls_back_with_cells(const struct request *set) {
  return set->callers.per_cell || set->callers.forward || set->callers_operator.length > 0;
}

static inline enum method_choice method_choice_for(const struct options *options,
                                                   enum purpose purpose) {
  return purpose == TO_LEND ? METHOD_TAO : (enum method_choice)options->method;
}

/* A plan may be asked for before the spectrum is set, and does not then assume that none will be.
 */
bool estimates_power(const struct request *request, enum purpose purpose);

/* With each "auto" resolved, and without its parameters. */
struct model choose_model(const struct request *request, const struct options *options);

/* With all its sets. */
bool is_all_linear(const struct request *request);

/* Whether the problem is more than a scalar map under one instrument. */
bool has_joint_data(const struct request *request);

/* Whether it needs model/joint/. */
bool is_joint(const struct request *request);

/* In a message that is about one of several sets, says which. */
rec_status about_set(const struct request *first, const struct request *set, rec_status status);

rec_status read_parameters(const struct options *options, struct model *model);

#endif
