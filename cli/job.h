/* A solver set up from the flags and the files that they name. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "base/communicator.h"
#include "cli/arguments.h"
#include "cli/holes.h"
#include "cli/processes.h"
#include "io/export.h"
#include "io/tables/power.h"

enum role {
  ROLE_DATA,
  ROLE_NOISE,
  ROLE_MASK,
  ROLE_TRUTH,
  ROLE_INITIAL,
  ROLE_POWER,
  ROLE_TRANSFER,
  ROLE_NOISE_POWER,
  ROLE_COUNT
};

struct job {
  const struct arguments *arguments;
  rec_solver *solver;
  struct communicator planned_ranks;
  struct axes given_shape; /* by --shape; or no axes */
  int ndim;
  int64_t shape[3];
  double box[3];
  struct stated_box stated_box;
  bool has_unit_cells; /* for want of a box */

  /* What each input came from. A label is empty if it did not come from a file. */
  struct dataset dataset[ROLE_COUNT];
  enum flag noise_flag;
  const char *noise_name; /* "sigma", "variance", "weight" or "exposure" */
  double uniform_noise;   /* 0 for a grid */
  struct power power;     /* no rows for a power law */
  struct power transfer, noise_power;
  double power_law[2];
  int64_t table_bytes;
  struct holes holes;
  double mask_values[32];
  int mask_value_count;

  char default_output[PATH_BYTES + 8];
  struct output output;
};

/* The job must start zeroed, and be closed whether or not this succeeds. No grid is read yet. */
rec_status job_open(struct job *job, const struct arguments *arguments);

/* Starts the output, unless it would replace an input. */
rec_status job_create_output(struct job *job);

/* The name of the input that is this very file, or NULL. */
const char *job_input_at(const struct job *job, const char *path);

/* Refuses a file to write that is one of the inputs. */
rec_status job_spare_inputs(const struct job *job, const char *name, const char *flag);

int64_t job_samples(const struct job *job);

void job_close(struct job *job);

/* Parts of job_open. */
rec_status job_find_geometry(struct job *job);
rec_status job_refuse_missing_box(const struct job *job);
rec_status job_open_noise(struct job *job);
rec_status job_open_mask(struct job *job);
rec_status job_load_tables(struct job *job);

/* Refuses an --output that cannot be written in its format, and adds what that takes to *bytes. */
rec_status job_plan_output(const struct job *job, int64_t *bytes);

/* Any but the data follow the data's slice and order of axes. */
rec_status job_open_grid(struct job *job, enum role role, const struct location *location,
                         enum missing missing);

/* Refuses an open grid that does not suit the data. `name` is that of its flag. */
rec_status job_fit_grid(struct job *job, enum role role, const char *name);

/* Likewise, and gives it to the solver as it is. */
rec_status job_attach_grid(struct job *job, enum role role, const char *name);

/* The input file's dataset `name`, if there is an input file and it has one. */
bool job_find_in_input(const struct job *job, const char *name, struct location *location);

#endif
