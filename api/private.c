#include "api/private.h"

#include "api/prepare.h"
#include "api/run.h"

static rec_status fail(rec_status status, const char *message) {
  return FAIL(status, "%s", message);
}

static void attach(rec_solver *solver, struct communicator *communicator,
                   const struct extension *extension) {
  solver->extension = extension;
  solver->request.communicator = communicator;
}

static struct communicator *communicator_of(const rec_solver *solver) {
  return solver ? solver->request.communicator : NULL;
}

static rec_status grid_of(const rec_solver *solver, struct grid *grid) {
  return grid_of_request(&solver->request, TO_PLAN, grid);
}

static const struct grid *grid_of_result(const rec_solver *solver) {
  return &solver->request.problem.grid;
}

static int64_t bytes_if_hard(const rec_solver *solver) {
  return solver->plan.layout.engine.is_mixed ? plan_in_double(solver, TO_PLAN, true).host.bytes
                                             : solver->plan.host.bytes;
}

static rec_status begin(rec_solver *solver, int64_t *length) {
  TRY(prepare_run(solver, TO_LEND));
  *length = solver->assembly.minimiser->unknowns->length;
  enter_engine(solver);
  TRY(leave_engine(solver, run_begin(solver, true)));
  solver->is_lent = true;
  return REC_OK;
}

static void start(rec_solver *solver, double *x) {
  external_start(&solver->external, &solver->assembly.run, x);
}

static double evaluate(rec_solver *solver, const double *x, double *gradient) {
  return solver->is_lent ? external_evaluate(&solver->external, x, gradient) : NAN;
}

static rec_stop accept(rec_solver *solver, const double *x) {
  return external_accept(&solver->external, x);
}

static rec_status end(rec_solver *solver, const double *x, rec_stop stop, int64_t iterations) {
  if (!solver->is_lent) {
    return BAD_INPUT("the solver's objective is not in a Tao now; call rec_petsc_install first, "
                     "and run nothing else on the solver meanwhile");
  }
  solver->is_lent = false;
  enter_engine(solver);
  solver->assembly.run.progress.iteration = iterations;
  const rec_status status = run_end(
      solver, isfinite(external_evaluate(&solver->external, x, NULL)) ? stop : REC_STOP_FAILED);
  solver->report.method = "tao";
  return leave_engine(solver, status);
}

static int selected_set(const rec_solver *solver) { return solver->selected_index; }

const struct rec_private rec_private = {
    PACKAGE_VERSION, fail,   attach, communicator_of, grid_of,     grid_of_result, begin, start,
    evaluate,        accept, end,    bytes_if_hard,   selected_set};
