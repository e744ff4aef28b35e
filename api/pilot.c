#include "api/pilot.h"

#include "api/prepare.h"
#include "model/observation.h"
#include "setup/padding.h"

/* It reads in a run with no padding of its own choice, which is never larger than the real one. */
rec_status run_pilot(rec_solver *solver) {
  struct request *request = &solver->request;
  const struct automatic automatic = automatic_for(request, &request->options, TO_SOLVE);
  if (!automatic.padding && !automatic.sigma) {
    return REC_OK;
  }
  memset(request->chosen_padding, 0, sizeof request->chosen_padding);
  request->has_chosen_padding = automatic.padding;
  TRY(prepare_run(solver, TO_SOLVE));
  struct assembly *assembly = &solver->assembly;
  struct inspection *inspection = &assembly->inspection;
  enter_engine(solver);
  TRY(leave_engine(solver, inspect_data(inspection, &request->problem, &assembly->workspace)));
  request->data_range = extremes_range(&inspection->extremes);
  if (automatic.sigma && request->data_range == 0) {
    return BAD_INPUT("%s is %g in every observed cell, so it shows no noise; give --sigma",
                     request->problem.input[INPUT_DATA].label,
                     inspection->extremes.outermost[HIGH_END][0]);
  }
  for (int axis = 0; axis < request->window.ndim && automatic.padding; axis++) {
    const struct edge_jump jump = edges_judge(&inspection->edges, axis);
    request->chosen_padding[axis] = padding_for(&request->window, axis, &jump);
  }
  request->problem.revision++;
  return REC_OK;
}
