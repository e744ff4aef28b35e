#include "cli/record_points.h"

#include "cli/chain_report.h"
#include "cli/record.h"

#include <string.h>

rec_status record_counts(struct job *job) {
  static const char *const results[] = {"counts", "exposure"};
  for (const struct data_set *set = job->sets; set < job->sets + job->set_count; set++) {
    for (int i = 0; is_catalogue(set->arguments) && i < COUNT_OF(results); i++) {
      struct grid_writer writer =
          record_grid(job, numbered_name(results[i], set->index).text, H5T_NATIVE_DOUBLE, 1);
      TRY(rec_stream_grid(job_select(job, set), results[i], record_block, &writer));
    }
  }
  job_select(job, job->sets);
  return REC_OK;
}

/* Every process is given each block. The output keeps a failure for its commit. */
static rec_status write_if_first(void *writer, const int64_t *start, const int64_t *count,
                                 const double *values) {
  if (is_first_process()) {
    record_block(writer, start, count, values);
  }
  return REC_OK;
}

/* A result with an element for each component and row. */
struct point_result {
  const char *result;
  struct phrase dataset, rows; /* the second names its last axis */
  const struct row_table *table;
  hid_t type;
};

static rec_status record_rows(struct job *job, const struct data_set *set,
                              const struct point_result *own) {
  const int64_t shape[] = {set->components, row_table_rows(own->table)};
  struct grid_writer writer = {&job->output, .ndim = 1, .leading = set->components > 1};
  if (is_first_process()) {
    writer.dataset = output_dataset(&job->output, own->dataset.text, own->type, 1 + writer.leading,
                                    shape + 1 - writer.leading);
    output_text(&job->output, writer.dataset, "rows", own->rows.text);
  }
  for (int i = 0; i < set->components; i++) {
    writer.place[0] = i;
    TRY(rec_stream_grid(job_select(job, set), layer_name(own->result, i, set->components).text,
                        write_if_first, &writer));
  }
  return REC_OK;
}

static rec_status record_predictions(struct job *job, const struct data_set *set,
                                     const char *result) {
  return record_rows(job, set,
                     &(struct point_result){result, prediction_name(job, set, result),
                                            prediction_name(job, set, "prediction"),
                                            set->predict.rows, H5T_NATIVE_DOUBLE});
}

rec_status record_point_results(struct job *job) {
  const bool has_residuals = strcmp(rec_get(job->solver, "diagnostics"), "true") == 0;
  for (const struct data_set *set = job->sets; set < job->sets + job->set_count; set++) {
    if (has_residuals && is_measured_at_points(set->arguments)) {
      TRY(record_rows(job, set,
                      &(struct point_result){"residual", numbered_name("residual", set->index),
                                             numbered_name("point", set->index), set->points.rows,
                                             H5T_NATIVE_FLOAT}));
    }
    if (set->predict.rows) {
      TRY(record_predictions(job, set, "predicted"));
      const bool has_samples = rec_report(job->solver, "samples") > 0;
      TRY(has_samples ? record_predictions(job, set, "predicted_std") : REC_OK);
      TRY(has_samples && samples_by_chains(job) ? record_predictions(job, set, "predicted_mean")
                                                : REC_OK);
    }
  }
  job_select(job, job->sets);
  return REC_OK;
}
