#include "api/pilot.h"

#include "api/prepare.h"
#include "model/joint/reading.h"
#include "model/observation.h"
#include "setup/padding.h"
#include "setup/seam.h"

/* Each axis takes the most padding that any component asks. */
static rec_status inspect_component(rec_solver *solver, struct request *set, int component) {
  struct request *request = &solver->request;
  struct inspection *inspection = &solver->assembly.inspection;
  struct channel_problem own;
  state_component_problem(&own, &set->problem, component);
  enter_engine(solver);
  TRY(leave_engine(solver, inspect_data(inspection, &own.problem, &solver->assembly.workspace)));
  const double range = extremes_range(&inspection->extremes);
  set->data_range = component > 0 ? fmax(set->data_range, range) : range;
  if (set->problem.sigma_is_fitted && range == 0) {
    return BAD_INPUT("%s is %g in every observed %s, so it shows no noise; give --sigma",
                     own.problem.input[INPUT_DATA].label,
                     inspection->extremes.outermost[HIGH_END][0],
                     own.problem.points ? "row" : "cell");
  }
  for (int axis = 0;
       axis < request->window.ndim && request->has_chosen_padding && !own.problem.points; axis++) {
    const struct edge_jump jump = judge_seam(&inspection->edges, axis, &set->psf);
    request->chosen_padding[axis] =
        greatest(request->chosen_padding[axis], padding_for(&request->window, axis, &jump));
  }
  return REC_OK;
}

/* A response's data can match across the edges where the field does not: the slopes of a tilt are
 * the same at both. So they never pass for periodic, and nor do points. */
static void pad_for_response(struct request *request, const struct request *set) {
  const enum response response = set->problem.model.instrument.response;
  const bool is_judged = response == RESPONSE_SCALAR && !has_table(&set->problem, TABLE_POINTS);
  for (int axis = 0; axis < request->window.ndim && !is_judged; axis++) {
    request->chosen_padding[axis] =
        greatest(request->chosen_padding[axis], most_padding(&request->window, axis, response));
  }
}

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
  for (struct request *set = request; set; set = set->next_set) {
    for (int i = 0; i < data_components(&set->problem.model, set->window.ndim); i++) {
      TRY(inspect_component(solver, set, i));
    }
    if (automatic.padding) {
      pad_for_response(request, set);
    }
  }
  request->problem.revision++;
  return REC_OK;
}
