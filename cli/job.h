/* A solver set up from the flags and the files that they name. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "base/communicator.h"
#include "cli/arguments.h"
#include "cli/holes.h"
#include "cli/inputs.h"
#include "cli/point_flags.h"
#include "cli/processes.h"
#include "io/export.h"
#include "io/tables/power.h"

/* What one flag gives: a grid for each component or field, or one for them all. */
struct layers {
  int count;                              /* 0 if there is none */
  struct dataset *grid[MOST_LAYERS];      /* NULL for a column or a number */
  struct row_column *column[MOST_LAYERS]; /* likewise */
  double number[MOST_LAYERS];
  char label[2 * PATH_BYTES]; /* empty if nothing came from a file */
};

/* A function of k. */
struct job_table {
  struct dataset *origin; /* NULL unless it came from a file */
  struct power values;
};

struct point_table {
  struct row_table *rows; /* NULL if the set has none */
  struct position_column {
    struct row_column *column;
    double factor; /* to degrees, or 1 */
  } positions[3];
  struct row_column *weight; /* or NULL */
};

struct data_set {
  int index;
  const struct arguments *arguments;
  int components;
  struct layers data, noise, mask;
  enum flag noise_flag; /* if there is any noise */
  struct job_table transfer, noise_power;
  struct dataset *psf; /* or NULL */
  int64_t psf_peak[3]; /* its brightest cell, from its centre */
  struct holes holes;
  double mask_values[32];
  int mask_value_count;
  struct mask_reader {
    const struct data_set *set;
    int layer;
  } mask_readers[MOST_LAYERS];
  struct named_columns positions; /* of all its tables; none if it has no table */
  struct point_table points, randoms, predict;
  char note[512]; /* on how its flags were taken; or empty */
};

struct job {
  const struct arguments *arguments; /* the first set's, for the common flags */
  rec_solver *solver;
  struct communicator planned_ranks;
  struct axes given_shape; /* by --shape; or no axes */
  int ndim;
  int64_t shape[3];
  double box[3];
  struct stated_box stated_box;
  bool has_unit_cells;        /* for want of a box */
  struct dataset *first_grid; /* the input that gave the shape; or NULL */
  int first_grid_set;
  bool has_tables;                           /* of points */
  bool chose_shape, chose_box, chose_origin; /* from those */
  double origin[3];

  int fields, set_count;
  struct data_set sets[REC_MOST_SETS];
  struct layers truth, initial;
  struct job_table power; /* no rows for a power law */
  double power_law[2];
  int64_t table_bytes, output_bytes;
  struct inputs inputs;

  char default_output[PATH_BYTES + 8];
  struct output output;
};

/* Starts the output, unless it would replace an input. */
rec_status job_create_output(struct job *job);

/* Refuses a file to write that is one of the inputs. */
rec_status job_spare_inputs(const struct job *job, const char *name, const char *flag);

int64_t job_samples(const struct job *job);

/* The solver, with that set selected. */
rec_solver *job_select(const struct job *job, const struct data_set *set);

/* One data set of one component, and one field. */
bool is_one_map(const struct job *job);

bool is_under_gravity(const struct job *job);

/* The set's first component; without --input, a dataset that is not open. */
const struct dataset *data_of(const struct data_set *set);

/* That input likewise. */
const struct dataset *first_grid_of(const struct job *job);

/* The file of its --input or --points; or empty. */
const char *data_file_of(const struct data_set *set);

/* What the library calls one of `count` components or fields: "field", or "field[1]". */
struct phrase layer_name(const char *name, int layer, int count);

/* What the set calls "predicted" or "predicted_std": numbered, if several sets predict. */
struct phrase prediction_name(const struct job *job, const struct data_set *set, const char *name);

void job_close(struct job *job);

/* Parts of job_open. Those of a set need it selected. */
rec_status job_find_geometry(struct job *job);
rec_status job_check_box(const struct job *job, const struct data_set *set);
rec_status job_refuse_missing_box(const struct job *job);
rec_status job_open_data(struct job *job, struct data_set *set);
rec_status job_attach_data(struct job *job, struct data_set *set);
rec_status job_open_noise(struct job *job, struct data_set *set);
rec_status job_open_mask(struct job *job, struct data_set *set);
rec_status job_load_psf(struct job *job, struct data_set *set);
rec_status job_load_tables(struct job *job, struct data_set *set);
rec_status job_load_prior(struct job *job);

/* Refuses an --output that cannot be written in its format, and adds what that takes to *bytes. */
rec_status job_plan_output(const struct job *job, int64_t *bytes);

#endif
