/* Setting the prior, the instrument's tables and the caller's own model. */
#include "api/handle.h"

static rec_status replace_prior(rec_solver *solver, rec_status status, rec_power_function function,
                                void *context) {
  TRY(status);
  solver->request.problem.revision++;
  solver->request.has_own_power = true;
  solver->request.problem.power_function = function;
  solver->request.problem.power_context = context;
  return REC_OK;
}

rec_status rec_set_power_table(rec_solver *solver, int64_t rows, const double *k,
                               const double *power) {
  REQUIRE(solver);
  REQUIRE(k);
  REQUIRE(power);
  return replace_prior(solver,
                       spectrum_set_table(&solver->request.problem.spectrum,
                                          solver->request.problem.spectrum_label, rows, k, power),
                       NULL, NULL);
}

rec_status rec_set_power_law(rec_solver *solver, double amplitude, double index) {
  REQUIRE(solver);
  return replace_prior(
      solver, spectrum_set_law(&solver->request.problem.spectrum, amplitude, index), NULL, NULL);
}

rec_status rec_set_power_auto(rec_solver *solver) {
  REQUIRE(solver);
  spectrum_free(&solver->request.problem.spectrum);
  solver->request.problem.power_function = NULL;
  solver->request.has_own_power = false;
  solver->request.power_is_auto = true;
  return REC_OK;
}

rec_status rec_set_power_function(rec_solver *solver, rec_power_function function, void *context) {
  REQUIRE(solver);
  REQUIRE(function);
  spectrum_free(&solver->request.problem.spectrum);
  return replace_prior(solver, REC_OK, function, context);
}

rec_status rec_set_transfer_table(rec_solver *solver, int64_t rows, const double *k,
                                  const double *factor) {
  REQUIRE(solver);
  if (rows > 0) {
    REQUIRE(k);
    REQUIRE(factor);
  }
  solver->request.problem.revision++;
  return transfer_set(&solver->request.transfer, solver->request.problem.transfer_label, rows, k,
                      factor);
}

rec_status rec_set_noise_power_table(rec_solver *solver, int64_t rows, const double *k,
                                     const double *power) {
  REQUIRE(solver);
  solver->request.problem.revision++;
  if (rows == 0) {
    spectrum_free(&solver->request.problem.noise_spectrum);
    return REC_OK;
  }
  REQUIRE(k);
  REQUIRE(power);
  return spectrum_set_table(&solver->request.problem.noise_spectrum,
                            solver->request.problem.noise_spectrum_label, rows, k, power);
}

rec_status rec_set_cell_model(rec_solver *solver, rec_cell_model model, void *context) {
  REQUIRE(solver);
  solver->request.callers = (struct callers_functions){.per_cell = model, .context = context};
  return REC_OK;
}

rec_status rec_set_model(rec_solver *solver, rec_forward forward, rec_adjoint adjoint,
                         void *context) {
  REQUIRE(solver);
  if (forward || adjoint) {
    REQUIRE(forward);
    REQUIRE(adjoint);
  }
  solver->request.callers = (struct callers_functions){NULL, forward, adjoint, context};
  return REC_OK;
}
