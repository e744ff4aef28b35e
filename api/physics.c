/* Setting the prior, the instrument's tables and the caller's own model. */
#include "api/handle.h"

static rec_status replace_prior(rec_solver *solver, rec_status status, rec_power_function function,
                                void *context) {
  TRY(status);
  field_spectra_free(&solver->request.problem.field_spectra);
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

rec_status rec_set_cross_power_table(rec_solver *solver, int fields, int64_t rows, const double *k,
                                     const double *power) {
  REQUIRE(solver);
  REQUIRE(k);
  REQUIRE(power);
  if (fields < 1 || fields > MOST_FIELDS) {
    return BAD_INPUT("there cannot be %d fields; give from 1 to %d", fields, MOST_FIELDS);
  }
  if (fields == 1) {
    return rec_set_power_table(solver, rows, k, power);
  }
  struct problem *problem = &solver->request.problem;
  struct field_spectra spectra = {0};
  TRY(replace_prior(solver,
                    field_spectra_set(&spectra, problem->spectrum_label, fields, rows, k, power),
                    NULL, NULL));
  spectrum_free(&problem->spectrum);
  problem->field_spectra = spectra;
  return REC_OK;
}

rec_status rec_set_power_law(rec_solver *solver, double amplitude, double index) {
  REQUIRE(solver);
  return replace_prior(
      solver, spectrum_set_law(&solver->request.problem.spectrum, amplitude, index), NULL, NULL);
}

rec_status rec_set_power_auto(rec_solver *solver) {
  REQUIRE(solver);
  spectrum_free(&solver->request.problem.spectrum);
  field_spectra_free(&solver->request.problem.field_spectra);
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
  return transfer_set(&solver->selected->transfer, solver->selected->problem.transfer_label, rows,
                      k, factor);
}

static void revise_gains(rec_solver *solver) {
  solver->selected->gains_revision++;
  solver->request.problem.revision++;
}

rec_status rec_set_psf(rec_solver *solver, const int64_t *shape, const double *values) {
  REQUIRE(solver);
  if (values) {
    REQUIRE(shape);
  }
  struct request *set = solver->selected;
  revise_gains(solver);
  return psf_set(&set->psf, set->problem.psf_label, &set->window, shape, values);
}

rec_status rec_set_multiplier(rec_solver *solver, int components, rec_multiplier function,
                              void *context) {
  REQUIRE(solver);
  if (function && (components < 1 || components > MOST_MULTIPLIER_COMPONENTS)) {
    return BAD_INPUT("a multiplier cannot have %d components; give from 1 to %d", components,
                     MOST_MULTIPLIER_COMPONENTS);
  }
  revise_gains(solver);
  solver->selected->multiplier = (struct callers_multiplier){function, context, components};
  return REC_OK;
}

rec_status rec_set_noise_power_table(rec_solver *solver, int64_t rows, const double *k,
                                     const double *power) {
  REQUIRE(solver);
  solver->request.problem.revision++;
  if (rows == 0) {
    spectrum_free(&solver->selected->problem.noise_spectrum);
    return REC_OK;
  }
  REQUIRE(k);
  REQUIRE(power);
  return spectrum_set_table(&solver->selected->problem.noise_spectrum,
                            solver->selected->problem.noise_spectrum_label, rows, k, power);
}

rec_status rec_set_cell_model(rec_solver *solver, rec_cell_model model, void *context) {
  REQUIRE(solver);
  solver->selected->callers = (struct callers_functions){.per_cell = model, .context = context};
  return REC_OK;
}

rec_status rec_set_model(rec_solver *solver, rec_forward forward, rec_adjoint adjoint,
                         void *context) {
  REQUIRE(solver);
  if (forward || adjoint) {
    REQUIRE(forward);
    REQUIRE(adjoint);
  }
  solver->selected->callers = (struct callers_functions){NULL, forward, adjoint, context};
  return REC_OK;
}

rec_status rec_set_operator(rec_solver *solver, int64_t length, rec_linear_map forward,
                            rec_linear_map adjoint, void *context) {
  REQUIRE(solver);
  if (forward || adjoint) {
    REQUIRE(forward);
    REQUIRE(adjoint);
    TRY(length > 0
            ? REC_OK
            : BAD_INPUT("an operator cannot give %lld data; give 1 or more", (long long)length));
  }
  solver->request.problem.revision++;
  solver->selected->callers_operator =
      (struct callers_operator){forward ? length : 0, forward, adjoint, context};
  return REC_OK;
}
