/* Where a job's output goes. */
#include "base/temporary.h"
#include "cli/siblings.h"
#include "io/foreign.h"
#include "io/netcdf/format.h"
#include "io/npz/library.h"

#include <string.h>

static const char *output_name(struct job *job) {
  if (job->arguments->flag[FLAG_OUTPUT]) {
    return job->arguments->flag[FLAG_OUTPUT];
  }
  const char *input = data_file_of(job->sets);
  const char *dot = strrchr(input, '.');
  const size_t stem = dot && !strchr(dot, '/') ? (size_t)(dot - input) : strlen(input);
  snprintf(job->default_output, sizeof job->default_output, "%.*s.rec.h5", (int)stem, input);
  return job->default_output;
}

/* Measured, for copying the finished HDF5 file into another format. */
enum { EXPORT_BYTES = 2 << 20 };

rec_status job_plan_output(const struct job *job, int64_t *bytes) {
  const char *name = job->arguments->flag[FLAG_OUTPUT];
  *bytes += name && output_format(name) != &hdf5_format ? EXPORT_BYTES : 0;
  if (name && output_format(name) == &netcdf_format) {
    return prepare_netcdf_export(first_grid_of(job), bytes);
  }
  if (name && output_format(name) == &npz_format) {
    return libzip_load(bytes);
  }
  return name && output_format(name) == &hdf5_format ? refuse_foreign_output(name) : REC_OK;
}

/* Neither need exist yet. */
static rec_status spare_checkpoint(const char *name, const char *checkpoint) {
  char paths[2][PATH_MAX];
  canonical_path(name, paths[0]);
  canonical_path(checkpoint, paths[1]);
  return strcmp(paths[0], paths[1]) == 0 || is_same_file(name, checkpoint)
             ? BAD_INPUT("%s is both the output and the checkpoint; give them different names",
                         checkpoint)
             : REC_OK;
}

static rec_status create_output(struct job *job) {
  if (!job->arguments->flag[FLAG_OUTPUT] && job->arguments->command == SIMULATE) {
    return BAD_INPUT("the simulation has nowhere to go; give --output FILE");
  }
  const char *name = output_name(job);
  TRY(job_spare_inputs(job, name, "--output"));
  TRY(siblings_spare_inputs(job, name));
  job->output.name = name;
  const char *checkpoint =
      job->arguments->command == SOLVE ? rec_get(job->solver, "checkpoint") : "";
  TRY(*checkpoint ? spare_checkpoint(name, checkpoint) : REC_OK);
  job->output.checkpoint = *checkpoint ? checkpoint : NULL;
  job->output.is_final = output_format(name) == &hdf5_format;
  return is_first_process() ? output_create(&job->output, name) : REC_OK;
}

rec_status job_create_output(struct job *job) { return processes_agree(create_output(job)); }
