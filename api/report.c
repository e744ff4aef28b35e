#include "api/report.h"

#include "api/handle.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static const struct {
  rec_quantity public;
  size_t offset;
} quantities[] = {
#define ROW(name, is_integer) {{#name, is_integer}, offsetof(struct report, name)},
    QUANTITIES(ROW)
#undef ROW
};

void report_begin(struct report *report, const struct grid *grid) {
#define UNKNOWN(name, is_integer) .name = NAN,
  *report = (struct report){QUANTITIES(UNKNOWN).model = "none", .likelihood = "none",
                            .method = "none", .backend = "none"};
#undef UNKNOWN
  report->cells = (double)grid->inner_cells;
  report->k_min = grid->k_min;
  report->k_max = grid->k_max;
}

char *report_new_note(struct report *report) {
  assert(report->note_count < MOST_NOTES);
  return report->notes[report->note_count++];
}

static void check_prior_size(struct report *report, const struct model *model) {
  const double widest = model->row ? model->row->describe()->widest_rms : 0;
  const double rms = fabs(model->bias) * report->prior_rms;
  if (widest > 0 && rms > widest) {
    append(report_new_note(report), NOTE_BYTES,
           "the prior's rms times the bias is %.3g, and over %g the %s model hardly responds to a "
           "typical field; check that the spectrum describes s and not f, in the box's units",
           rms, widest, report->model);
  }
}

void report_inputs(struct report *report, const struct problem *problem, const struct prior *prior,
                   const struct observation *seen) {
  report->prior_rms = sqrt(prior->field_variance) * prior->field_unit;
  report->model = model_name(&problem->model);
  report->likelihood = problem->model.has_counts ? "poisson" : "gaussian";
  report->signal_rms = problem->model.form == FORM_LINEAR
                           ? sqrt(prior->signal_variance) * fabs(prior->data_unit)
                           : NAN;
  report->observed_cells = seen->tally[CELL_OBSERVED];
  report->observed_fraction = report->observed_cells / report->cells;
  report->removed_by_mask =
      seen->tally[CELL_MASKED] - (double)(problem->grid.cells - problem->grid.inner_cells);
  report->removed_by_data = seen->tally[CELL_NO_DATUM];
  report->removed_by_noise = seen->tally[CELL_NO_NOISE];
  check_prior_size(report, &problem->model);
}

/* With consistent inputs, min chi2 has a degree of freedom for each observed cell, less one for a
 * free mean. It lies between chi2 - gap and chi2. For other models that holds only roughly. */
static void check_consistency(struct report *report, const struct model *model) {
  const bool is_linear = model->form == FORM_LINEAR;
  const double freedom = report->observed_cells - model->free_mean;
  const double factor = fmax(is_linear ? 1.25 : 2, 1 + 6 * sqrt(2 / fmax(freedom, 1)));
  const bool high = report->chi2 - report->gap > factor * freedom;
  if (freedom < 1 || !(high || (is_linear && report->chi2 < freedom / factor))) {
    return;
  }
  append(report_new_note(report), NOTE_BYTES,
         "chi2 per observed cell is %.3g, where consistent inputs give about 1: the data vary %s "
         "than the spectrum and the noise predict. Likely causes: a noise that is too %s, or sigma "
         "and variance mixed up; a box or spectrum in other units (Mpc or Mpc/h, radians or "
         "degrees); %s%s",
         report->chi2_per_observed, high ? "more" : "less", high ? "small" : "large",
         high ? "too small a bias or too wide a beam; unobserved cells that are not masked; a "
                "wrong fixed mean; a cut-out that is not periodic"
              : "too large a bias; data smoothed by a beam that was not given; gaps marked by a "
                "large noise in place of a mask",
         is_convex(model) ? "" : "; wrong parameters of the model, or a poor local minimum");
}

void report_solution(struct report *report, const struct state *state,
                     const struct solution *solution) {
  const struct observation *seen = &state->observation;
  const struct model *model = &state->problem->model;
  report_inputs(report, state->problem, &state->prior, seen);
  const double count = report->observed_cells;
  const double unit = fabs(state->prior.data_unit);
  report->data_rms = sqrt(variance_of_data(seen->tally)) * unit;
  report->noise_rms = sqrt(seen->tally[model->has_counts ? SUM_GIVEN : SUM_NOISE] / count) * unit;

  report->stop = solution->stop;
  report->method =
      (const char *[]){
          [TASK_CG] = "cg", [TASK_NEWTON] = "newton", [TASK_LBFGS] = "lbfgs"}[state->workspace
                                                                                  .layout.task];
  report->converged = solution->stop == REC_STOP_CONVERGED;
  report->iterations = (double)solution->progress.iteration;
  report->ffts = (double)solution->progress.ffts;
  report->sent_bytes = (double)state->workspace.engine.sent_bytes;
  report->reductions = (double)state->workspace.engine.reductions;
  report->chi2 = solution->progress.chi2;
  report->chi2_per_observed = report->chi2 / count;
  report->gap = solution->progress.gap;
  report->estimated_error = solution->progress.estimated_error;
  report->seconds = solution->progress.seconds;
  report->iteration_seconds = solution->iteration_seconds;
  report->mean = solution->mean;
  report->field_rms = solution->field_rms;
  report->convex = is_convex(model);
  check_consistency(report, model);
}

const rec_quantity *rec_quantity_at(int index) {
  return index >= 0 && index < COUNT_OF(quantities) ? &quantities[index].public : NULL;
}

double rec_report(const rec_solver *solver, const char *name) {
  for (int i = 0; solver && name && i < COUNT_OF(quantities); i++) {
    if (strcmp(name, quantities[i].public.name) == 0) {
      return *(const double *)((const char *)&solver->report + quantities[i].offset);
    }
  }
  return NAN;
}

rec_stop rec_stop_reason(const rec_solver *solver) {
  return solver ? solver->report.stop : REC_STOP_NONE;
}

const char *rec_report_text(const rec_solver *solver, const char *name) {
  static const char *const reasons[] = {[REC_STOP_NONE] = "none",
                                        [REC_STOP_CONVERGED] = "converged",
                                        [REC_STOP_PRECISION_FLOOR] = "precision_floor",
                                        [REC_STOP_ITERATION_LIMIT] = "iteration_limit",
                                        [REC_STOP_CANCELLED] = "cancelled",
                                        [REC_STOP_FAILED] = "failed"};
  if (!solver || !name) {
    return NULL;
  }
  const struct report *report = &solver->report;
  const char *const texts[][2] = {
      {"stop_reason", reasons[report->stop]}, {"model", report->model},
      {"likelihood", report->likelihood},     {"method", report->method},
      {"backend", report->backend},           {"backend_detail", report->backend_detail}};
  for (int i = 0; i < COUNT_OF(texts); i++) {
    if (strcmp(name, texts[i][0]) == 0) {
      return texts[i][1];
    }
  }
  return NULL;
}

const char *rec_note(const rec_solver *solver, int index) {
  return solver && index >= 0 && index < solver->report.note_count ? solver->report.notes[index]
                                                                   : NULL;
}
