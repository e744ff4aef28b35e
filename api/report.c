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
  for (int i = 0; solver && name && i < solver->report.fitted.count; i++) {
    const struct fitted *fitted = &solver->report.fitted.at[i];
    const struct phrase own = name_of_fitted(fitted);
    const char *rest =
        strncmp(name, own.text, strlen(own.text)) == 0 ? name + strlen(own.text) : "?";
    if (!*rest || strcmp(rest, "_error") == 0) {
      return *rest ? fitted->error : fitted->value;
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
      {"model", report->model[solver->selected_index]},
      {"likelihood", report->likelihood[solver->selected_index]},
      {"method", report->method},
      {"fft", report->fft},
      {"planned_precision", precision_name(&solver->plan.layout.engine)},
      {"precision", report->precision},
      {"pad", report->pad.text},
      {"anisotropy", report->anisotropy},
      {"trend", report->trend.text},
      {"fitted", report->fitted_names},
      {"chain_columns", report->chain_columns},
      {"slowest", report->slowest.text},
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

static const double *column_of_chains(const rec_solver *solver, const char *name, int64_t *rows) {
  const struct trace *trace = &solver->assembly.sampler.trace;
  for (int i = 0; solver->report.chains > 0 && i < trace->columns; i++) {
    if (strcmp(name, trace_name(trace, i).text) == 0) {
      *rows = trace->rows;
      return trace_column(trace, i);
    }
  }
  return NULL;
}

const double *rec_column(const rec_solver *solver, const char *name, int64_t *rows) {
  if (!solver || !name || !rows || solver->result != RESULT_FIELD) {
    return NULL;
  }
  if (strncmp(name, "chain_", strlen("chain_")) == 0) {
    return column_of_chains(solver, name + strlen("chain_"), rows);
  }
  const struct estimate *fit = &solver->assembly.estimate;
  const int ndim = solver->request.window.ndim;
  const int entries = fit->of_anisotropy ? ndim * ndim : 0;
  const struct numbered_name split = split_name(name);
  const struct diagnostics *diagnostics = &solver->assembly.diagnostics;
  const struct band_table *bands = &diagnostics->of_field[split.number];
  const int band_rows = split.number < diagnostics->fields ? bands->rows : 0;
  const struct joint_fit *joint_fit = &solver->assembly.joint_fit;
  const bool is_joint_fit = solver->assembly.layout.fits_jointly &&
                            !(solver->report.chains > 0 && solver->report.samples > 1);
  const int powers = fit->rows * triangle_size(parts_in(solver->assembly.posterior.field));
  const struct report *report = &solver->report;
#define SET_ROW(column) {"set_" #column, report->of_set.column, report->set_rows},
#define COMPONENT_ROW(column)                                                                      \
  {"component_" #column, report->of_component.column, report->component_rows},
#define BAND_ROW(column) {"band_" #column, bands->column, band_rows},
  const struct {
    const char *name;
    const double *values;
    int rows;
  } columns[] = {{"power_k", fit->k, fit->rows},
                 {"power", is_joint_fit ? joint_fit->power : fit->power, powers},
                 {"power_error", is_joint_fit ? joint_fit->power_error : fit->power_error, powers},
                 {"anisotropy", fit->anisotropy, entries},
                 {"anisotropy_error", fit->anisotropy_error, entries},
                 BAND_COLUMNS(BAND_ROW) SET_COLUMNS(SET_ROW) COMPONENT_COLUMNS(COMPONENT_ROW)};
  for (int i = 0; i < COUNT_OF(columns); i++) {
    const bool takes_number = strncmp(columns[i].name, "band_", strlen("band_")) == 0;
    if (strcmp(takes_number ? split.name : name, columns[i].name) == 0 && columns[i].rows > 0) {
      *rows = columns[i].rows;
      return columns[i].values;
    }
  }
  return NULL;
}
