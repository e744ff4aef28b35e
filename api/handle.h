/* What a rec_solver holds. */
#ifndef API_HANDLE_H
#define API_HANDLE_H

#include "api/extension.h"
#include "checkpoint/checkpoint.h"
#include "solver/external.h"

enum result { RESULT_NONE, RESULT_FIELD, RESULT_SIMULATION };

struct rec_solver {
  struct assembly assembly, draft; /* the second is for plans that are only tried */
  struct request request;
  struct request *selected; /* that one, or a later data set's */
  int selected_index;
  rec_progress_callback callback;
  void *callback_context;
  void *stream;
  const struct extension *extension; /* or NULL */

  struct backend backend;
  struct run_plan plan;
  struct checkpoint checkpoint;
  double start_time;
  struct external external;
  bool is_lent; /* the run is in another optimiser's hands */

  /* Of the last run. The grids are in the workspace, in the prior's units and less these means. */
  bool has_sample;
  enum result result;
  double field_mean, data_mean;
  struct report report;
};

static inline struct engine *engine_of(rec_solver *solver) {
  return &solver->assembly.workspace.engine;
}

/* Such as "field[1]". */
struct numbered_name {
  char name[32];
  bool has_number;
  int number; /* 0 without one */
};

/* A name that is malformed or too long stays whole, or is cut, and so matches nothing. */
struct numbered_name split_name(const char *name);

/* Points each input's label at the caller's, or at its own name. */
void refresh_labels(struct request *set);

rec_status device_array_init(struct source *source, const rec_solver *solver, const void *values,
                             rec_type type, const int64_t *strides);

/* All work lies between these. A device that failed loses its workspace and its result. */
void enter_engine(rec_solver *solver);
rec_status leave_engine(rec_solver *solver, rec_status status);

/* Refuses a NULL argument of a public function. */
#define REQUIRE(argument)                                                                          \
  TRY((argument) ? REC_OK : BAD_INPUT("%s: '%s' is NULL; pass a valid one", __func__, #argument))

#endif
