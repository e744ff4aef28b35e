/* Solving, simulating and checking a gradient. */
#include "api/run.h"

#include "api/advice.h"
#include "api/inference.h"
#include "api/results.h"
#include "solver/gradient_check.h"
#include "solver/simulate.h"

rec_status run_begin(rec_solver *solver, bool from_here) {
  struct controls controls = {.tolerance = solver->options.tolerance,
                              .max_iterations = solver->options.max_iterations,
                              .warm_start = solver->options.warm_start,
                              .start_time = solver->start_time,
                              .callback = solver->callback,
                              .context = solver->callback_context,
                              .ends_work = true};
  TRY(wants_fit(solver, TO_SOLVE) ? REC_OK : run_ready_prior(solver));
  TRY(checkpoint_begin(solver, &controls));
  solver->state.tolerance = controls.tolerance;
  TRY(inference_before(solver, &controls));
  return solve_begin(&solver->run, &solver->state, &solver->problem, &controls, from_here);
}

rec_status run_end(rec_solver *solver, rec_stop stop) {
  struct solution solution;
  TRY(keeper_status(solver->run.controls.keeper));
  if (stop != REC_STOP_CONVERGED && stop != REC_STOP_PRECISION_FLOOR) {
    solver->run.controls.keeper = NULL; /* draws must not replace a solve that can go on */
  }
  TRY(solve_end(&solver->run, stop, &solution));
  TRY(engine_status(&solver->state.workspace.engine));
  solver->field_mean = solution.offset;
  report_solution(&solver->report, &solver->state, &solution);

  TRY(inference_after(solver));
  solver->result = RESULT_FIELD;

  /* A comparison is not worth the result. */
  if (solver->problem.input[INPUT_TRUTH].kind != SOURCE_NONE && compare_with_truth(solver)) {
    append(report_new_note(&solver->report), NOTE_BYTES, "no error against the truth: %s",
           rec_error());
  }
  return explain_stop(solver, (long long)solver->report.iterations);
}

static rec_status run_solve(rec_solver *solver) {
  TRY(run_begin(solver, false));
  return run_end(solver, solve_iterate(&solver->run));
}

rec_status rec_solve(rec_solver *solver) {
  REQUIRE(solver);
  if (solver->options.method == METHOD_TAO && solver->communicator) {
    return solver->communicator->solve_with_tao(solver->communicator);
  }
  TRY(run_prepare(solver, false));
  engine_enter(&solver->state.workspace.engine, solver->stream);
  return leave_engine(solver, run_solve(solver));
}

static rec_status run_simulation(rec_solver *solver) {
  struct state *state = &solver->state;
  TRY(run_ready_prior(solver));
  TRY(simulate(&solver->problem, &state->prior, (uint64_t)solver->options.seed, &state->workspace,
               &state->observation));
  report_inputs(&solver->report, &solver->problem, &state->prior, &state->observation);
  solver->result = RESULT_SIMULATION;
  solver->field_mean = solver->problem.model.mean;
  solver->data_mean =
      solver->problem.model.form == FORM_LINEAR ? state->prior.mean_gain * solver->field_mean : 0;
  return REC_OK;
}

rec_status rec_simulate(rec_solver *solver) {
  REQUIRE(solver);
  TRY(run_prepare(solver, true));
  engine_enter(&solver->state.workspace.engine, solver->stream);
  return leave_engine(solver, run_simulation(solver));
}

static rec_status run_gradient_check(rec_solver *solver, double *error) {
  if (solver->problem.model.form == FORM_LINEAR) {
    return BAD_INPUT("the linear model has no adjoint of its own to check; set a model first");
  }
  TRY(run_ready_prior(solver));
  TRY(check_gradient(&solver->state, &solver->problem, (uint64_t)solver->options.seed, error));
  if (!isfinite(*error)) {
    return BAD_INPUT("the model or its derivative is not finite at a field of 0.3 times the "
                     "prior's rms; check its domain and --mean");
  }
  return *error <= 1e-4 ? REC_OK
                        : BAD_INPUT("the model's gradient differs from finite differences by %.2g "
                                    "of its size; correct its %s",
                                    *error,
                                    solver->problem.model.form == FORM_CALLBACKS
                                        ? "adjoint, which must apply the transpose of the forward "
                                          "function's Jacobian"
                                        : "derivative");
}

rec_status rec_check_gradient(rec_solver *solver, double *error) {
  REQUIRE(solver);
  REQUIRE(error);
  *error = NAN;
  const int64_t precision = solver->options.precision;
  const int64_t method = solver->options.method;
  solver->options.precision = PRECISION_DOUBLE;
  solver->options.method = method == METHOD_AUTO ? METHOD_LBFGS : method;
  const rec_status status = run_prepare(solver, false);
  solver->options.precision = precision;
  solver->options.method = method;
  TRY(status);
  engine_enter(&solver->state.workspace.engine, solver->stream);
  return leave_engine(solver, run_gradient_check(solver, error));
}
