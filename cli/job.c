#include "cli/job.h"

#include <stdlib.h>
#include <string.h>

static struct dataset none;

const struct dataset *data_of(const struct data_set *set) {
  return set->data.grid[0] ? set->data.grid[0] : &none;
}

const struct dataset *first_grid_of(const struct job *job) {
  return job->first_grid ? job->first_grid : &none;
}

const char *data_file_of(const struct data_set *set) {
  return set->points.rows ? row_table_file(set->points.rows) : data_of(set)->location.file;
}

struct phrase layer_name(const char *name, int layer, int count) {
  struct phrase phrase = {""};
  append(phrase.text, sizeof phrase.text, count > 1 ? "%s[%d]" : "%s", name, layer);
  return phrase;
}

struct phrase prediction_name(const struct job *job, const struct data_set *set, const char *name) {
  int predicting = 0;
  for (int i = 0; i < job->set_count; i++) {
    predicting += job->sets[i].predict.rows != NULL;
  }
  return numbered_name(name, predicting > 1 ? set->index : 0);
}

bool is_under_gravity(const struct job *job) {
  return strcmp(rec_get(job->solver, "gravity"), "none") != 0;
}

bool is_one_map(const struct job *job) {
  return job->set_count == 1 && job->fields == 1 && job->sets->components == 1;
}

/* That cannot fail for a set that the solver has. */
rec_solver *job_select(const struct job *job, const struct data_set *set) {
  rec_select_set(job->solver, set->index);
  return job->solver;
}

int64_t job_samples(const struct job *job) {
  return (int64_t)strtod(rec_get(job->solver, "samples"), NULL);
}

rec_status job_spare_inputs(const struct job *job, const char *name, const char *flag) {
  const char *input = input_at(&job->inputs, name);
  return input ? BAD_INPUT("the output %s would replace the input %s; give another %s", name, input,
                           flag)
               : REC_OK;
}

void job_close(struct job *job) {
  output_discard(&job->output);
  rec_destroy(job->solver);
  power_free(&job->power.values);
  for (int i = 0; i < job->set_count; i++) {
    power_free(&job->sets[i].transfer.values);
    power_free(&job->sets[i].noise_power.values);
  }
  inputs_close(&job->inputs);
}
