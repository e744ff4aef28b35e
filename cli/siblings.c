#include "cli/siblings.h"

#include "cli/placement.h"
#include "io/npy.h"

#include <string.h>
#include <unistd.h>

static const struct sibling {
  const char *dataset;
  bool of_solve, of_simulation; /* whether such a run can write it */
  enum { ONE, FOR_EACH_SET, FOR_EACH_FIELD } count;
  bool needs_origin; /* as a run with points has */
} siblings[] = {{"signal", true, true, FOR_EACH_SET, false},
                {"power", true, true, ONE, false},
                {"std", true, false, ONE, false},
                {"samples", true, false, ONE, false},
                {"residual", true, false, FOR_EACH_SET, false},
                {"bands", true, false, FOR_EACH_FIELD, false},
                {"history", true, false, ONE, false},
                {"power_error", true, false, ONE, false},
                {"truth", false, true, ONE, false},
                {"mask", false, true, FOR_EACH_SET, false},
                {"sigma", false, true, FOR_EACH_SET, false},
                {"variance", false, true, FOR_EACH_SET, false},
                {"exposure", false, true, FOR_EACH_SET, false},
                {"weight", false, true, FOR_EACH_SET, false},
                {"anisotropy", true, false, ONE, false},
                {"data", false, true, FOR_EACH_SET, false},
                {"sets", true, false, ONE, false},
                {"components", true, false, ONE, false},
                {"counts", true, false, FOR_EACH_SET, true},
                {"exposure", true, false, FOR_EACH_SET, true},
                {"predicted", true, false, FOR_EACH_SET, true},
                {"predicted_std", true, false, FOR_EACH_SET, true},
                {"points", false, true, FOR_EACH_SET, true},
                {"box", true, true, ONE, true},
                {"origin", true, true, ONE, true},
                {"centre", true, true, ONE, true}};

/* The numbers that it has in a run of so many sets and fields. The first data are no sibling. */
static int first_number(const struct sibling *sibling) {
  return strcmp(sibling->dataset, "data") == 0;
}

static int end_number(const struct sibling *sibling, int sets, int fields) {
  return sibling->count == FOR_EACH_SET ? sets : sibling->count == FOR_EACH_FIELD ? fields : 1;
}

static bool can_write(const struct job *job, const struct sibling *sibling) {
  return (job->arguments->command == SOLVE ? sibling->of_solve : sibling->of_simulation) &&
         (!sibling->needs_origin || placement_of(job) != PLACED_NOWHERE);
}

rec_status siblings_spare_inputs(const struct job *job, const char *name) {
  for (int i = 0; i < COUNT_OF(siblings) && output_format(name) == &npy_format; i++) {
    const struct sibling *sibling = &siblings[i];
    for (int j = first_number(sibling); j < end_number(sibling, job->set_count, job->fields); j++) {
      char path[PATH_BYTES];
      npy_sibling(name, numbered_name(sibling->dataset, j).text, path, sizeof path);
      TRY(can_write(job, sibling) ? job_spare_inputs(job, path, "--output") : REC_OK);
    }
  }
  return REC_OK;
}

/* A simulation's mask or noise serves as an input for as long as its data do. */
static void clear_away(const struct job *job, const struct sibling *sibling, const char *dataset,
                       bool replaces_simulation) {
  char path[PATH_BYTES];
  npy_sibling(job->output.name, dataset, path, sizeof path);
  if (input_at(&job->inputs, path) || access(path, F_OK) != 0) {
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
    const struct sibling *sibling = &siblings[i];
    for (int j = first_number(sibling); j < end_number(sibling, REC_MOST_SETS, REC_MOST_FIELDS);
         j++) {
      const struct phrase dataset = numbered_name(sibling->dataset, j);
      if (H5Lexists(output->file, dataset.text, H5P_DEFAULT) == 0) {
        clear_away(job, sibling, dataset.text, replaces_simulation);
      }
    }
  }
  return REC_OK;
}
