/* The last run's numbers, words, notes and tables, by name. */
#include "api/handle.h"

#include <string.h>

static const struct {
  rec_quantity public;
  size_t offset;
} quantities[] = {
#define ROW(name, is_integer) {{#name, is_integer}, offsetof(struct report, name)},
    QUANTITIES(ROW)
#undef ROW
};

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
      {"stop_reason", reasons[report->stop]},
      {"model", report->model},
      {"likelihood", report->likelihood},
      {"method", report->method},
      {"fft", report->fft},
      {"planned_precision", precision_name(&solver->plan.layout.engine)},
      {"precision", report->precision},
      {"pad", report->pad.text},
      {"anisotropy", report->anisotropy},
      {"trend", report->trend.text},
      {"backend", report->backend},
      {"backend_detail", report->backend_detail}};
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

const double *rec_column(const rec_solver *solver, const char *name, int64_t *rows) {
  if (!solver || !name || !rows || solver->result != RESULT_FIELD) {
    return NULL;
  }
  const struct estimate *fit = &solver->assembly.estimate;
  const int ndim = solver->request.window.ndim;
  const int entries = fit->of_anisotropy ? ndim * ndim : 0;
  const struct diagnostics *diagnostics = &solver->assembly.diagnostics;
#define BAND_ROW(column) {"band_" #column, diagnostics->column, diagnostics->rows},
  const struct {
    const char *name;
    const double *values;
    int rows;
  } columns[] = {{"power_k", fit->k, fit->rows},
                 {"power", fit->power, fit->rows},
                 {"power_error", fit->power_error, fit->rows},
                 {"anisotropy", fit->anisotropy, entries},
                 {"anisotropy_error", fit->anisotropy_error, entries},
                 BAND_COLUMNS(BAND_ROW)};
  for (int i = 0; i < COUNT_OF(columns); i++) {
    if (strcmp(name, columns[i].name) == 0 && columns[i].rows > 0) {
      *rows = columns[i].rows;
      return columns[i].values;
    }
  }
  return NULL;
}
