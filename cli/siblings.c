#include "cli/siblings.h"

#include "io/npy.h"

#include <unistd.h>

static const struct sibling {
  const char *dataset;
  bool of_solve, of_simulation; /* whether such a run can write it */
} siblings[] = {
    {"signal", true, true},    {"power", true, true},        {"std", true, false},
    {"samples", true, false},  {"residual", true, false},    {"bands", true, false},
    {"history", true, false},  {"power_error", true, false}, {"truth", false, true},
    {"mask", false, true},     {"sigma", false, true},       {"variance", false, true},
    {"exposure", false, true}, {"weight", false, true},      {"anisotropy", true, false}};

static bool can_write(const struct job *job, const struct sibling *sibling) {
  return job->arguments->command == SOLVE ? sibling->of_solve : sibling->of_simulation;
}

rec_status siblings_spare_inputs(const struct job *job, const char *name) {
  for (int i = 0; i < COUNT_OF(siblings) && output_format(name) == &npy_format; i++) {
    char path[PATH_BYTES];
    npy_sibling(name, siblings[i].dataset, path, sizeof path);
    TRY(can_write(job, &siblings[i]) ? job_spare_inputs(job, path, "--output") : REC_OK);
  }
  return REC_OK;
}

/* A simulation's mask or noise serves as an input for as long as its data do. */
static void clear_away(const struct job *job, const struct sibling *sibling,
                       bool replaces_simulation) {
  char path[PATH_BYTES];
  npy_sibling(job->output.name, sibling->dataset, path, sizeof path);
  if (job_input_at(job, path) || access(path, F_OK) != 0) {
    return;
  }
  const enum npy_origin origin = npy_origin_of(path);
  const bool is_stale =
      origin == NPY_BESIDE_RESULT || (origin == NPY_BESIDE_SIMULATION && replaces_simulation);
  const bool is_removed = is_stale && unlink(path) == 0;
  if (!is_removed && (is_stale || can_write(job, sibling))) {
    fprintf(stderr, "note: %s is not from this run, and was left as it is\n", path);
  }
}

rec_status siblings_export(struct job *job, const char *leader) {
  struct output *output = &job->output;
  const bool simulates = job->arguments->command == SIMULATE;
  const bool replaces_simulation = simulates || npy_origin_of(output->name) == NPY_SIMULATED_DATA;
  TRY(export_npy(output, leader, simulates));
  for (int i = 0; i < COUNT_OF(siblings); i++) {
    if (H5Lexists(output->file, siblings[i].dataset, H5P_DEFAULT) == 0) {
      clear_away(job, &siblings[i], replaces_simulation);
    }
  }
  return REC_OK;
}
