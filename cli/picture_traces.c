#include "cli/picture_traces.h"

#include "base/grid.h"
#include "cli/chain_report.h"

#include <string.h>

enum { MOST_DRAWS_SHOWN = 128 };

static void add_trace(const struct job *job, const char *name, struct sheet *sheet) {
  static double draws[MOST_DRAWS_SHOWN];
  static double shown[MOST_TRACES][MOST_CHAINS_SHOWN][MOST_DRAWS_SHOWN];
  int64_t rows = 0;
  const double *column = chain_column(job, name, &rows);
  const int64_t chains = (int64_t)rec_report(job->solver, "chains");
  for (int i = 0; i < sheet->trace_count; i++) {
    column = strcmp(sheet->traces[i].name, name) == 0 ? NULL : column;
  }
  if (!column || rows < 2 * chains || sheet->trace_count == MOST_TRACES) {
    return;
  }
  struct chain_trace *trace = &sheet->traces[sheet->trace_count];
  const int64_t stride = divide_up(rows / chains, MOST_DRAWS_SHOWN);
  const int count = (int)divide_up(rows / chains, stride);
  append(trace->name, sizeof trace->name, "%s", name);
  for (int chain = 0; chain < least(chains, MOST_CHAINS_SHOWN); chain++) {
    double *values = shown[sheet->trace_count][chain];
    for (int i = 0; i < count; i++) {
      draws[i] = (double)(i * stride);
      values[i] = column[i * stride * chains + chain];
    }
    trace->of_chain[chain] = (struct curve){count, draws, values, NULL};
  }
  sheet->trace_count++;
}

static bool is_of_field(const char *name) {
  static const char *const stems[] = {"log_power_", "wave_", "cell_"};
  bool is = false;
  for (int i = 0; i < COUNT_OF(stems); i++) {
    is = is || strncmp(name, stems[i], strlen(stems[i])) == 0;
  }
  return is;
}

/* The columns begin with the chain, the draw, chi2 and the fitted numbers. */
void gather_traces(const struct job *job, struct sheet *sheet) {
  const struct name_list names = reported_names(job, "chain_columns");
  if (names.count == 0) {
    return;
  }
  add_trace(job, "chi2", sheet);
  add_trace(job, rec_report_text(job->solver, "slowest"), sheet);
  for (int i = 3; i < names.count && !is_of_field(names.at[i].text); i++) {
    add_trace(job, names.at[i].text, sheet);
  }
  add_trace(job, "wave_1", sheet);
}
