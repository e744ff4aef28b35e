/* Mixed precision. The dual iterates in single precision. Whenever it would stop, its residual is
 * worked out afresh in double, and it is judged on that. If it must go on, y is set aside, and it
 * solves for a correction, whose own rounding is far smaller. */
#ifndef SOLVER_CG_REFINEMENT_H
#define SOLVER_CG_REFINEMENT_H

#include "solver/cg/dual.h"

struct refinement {
  struct dual *dual;
  struct vector *settled; /* the part of y that is set aside */
  bool has_settled;
  bool is_in_buffer;    /* C y is, in double and one pass from done */
  bool is_confirmed;    /* the residual is the true one of this y */
  bool has_signal;      /* and the posterior's field is C y */
  double confirmed_gap; /* the last; infinite at first */
};

void refinement_plan(struct refinement *refinement, struct dual *dual);

void refinement_start(struct refinement *refinement);

/* The error that rounding the data to floats leaves, for any y. As `rounding` in struct iterate. */
double rounding_of_data(const struct wiener_system *system);

/* Makes field_norm exact, and leaves the directions as they are. */
void refinement_measure(struct refinement *refinement);

/* Makes chi2 and the gap exact too. */
void refinement_confirm(struct refinement *refinement);

/* Before each iteration of the dual. */
void refinement_go_on(struct refinement *refinement);

/* Sets the posterior's field, and leaves all of y in the unknowns, rounded. */
void refinement_finish(struct refinement *refinement);

void refinement_snapshot(struct refinement *refinement, const struct snapshot *file);

/* For a run in double that has just started: goes to the y of a snapshot in mixed precision. */
void resume_mixed_snapshot(struct dual *dual, const struct snapshot *file);

#endif
