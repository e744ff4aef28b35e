#include "cli/siblings.h"

#include "cli/chain_report.h"
#include "cli/placement.h"
#include "io/npy.h"

#include <string.h>
#include <unistd.h>

static const struct sibling {
  const char *dataset;
  bool of_solve, of_simulation; /* whether such a run can write it */
  enum { ALWAYS, WITH_POINTS, UNDER_GRAVITY, WITH_CHAINS } when;
  enum { ONE, FOR_EACH_SET, FOR_EACH_FIELD } count;
} siblings[] = {{"signal", true, true, ALWAYS, FOR_EACH_SET},
                {"density", true, true, UNDER_GRAVITY, FOR_EACH_SET},
                {"power", true, true, ALWAYS, ONE},
                {"std", true, false, ALWAYS, ONE},
                {"samples", true, false, ALWAYS, ONE},
                {"mean", true, false, WITH_CHAINS, ONE},
                {"signal_mean", true, false, WITH_CHAINS, FOR_EACH_SET},
                {"signal_std", true, false, WITH_CHAINS, FOR_EACH_SET},
                {"predicted_mean", true, false, WITH_CHAINS, FOR_EACH_SET},
                {"chain", true, false, WITH_CHAINS, ONE},
                {"residual", true, false, ALWAYS, FOR_EACH_SET},
                {"bands", true, false, ALWAYS, FOR_EACH_FIELD},
                {"history", true, false, ALWAYS, ONE},
                {"power_error", true, false, ALWAYS, ONE},
                {"truth", false, true, ALWAYS, ONE},
                {"mask", false, true, ALWAYS, FOR_EACH_SET},
                {"sigma", false, true, ALWAYS, FOR_EACH_SET},
                {"variance", false, true, ALWAYS, FOR_EACH_SET},
                {"exposure", false, true, ALWAYS, FOR_EACH_SET},
                {"weight", false, true, ALWAYS, FOR_EACH_SET},
                {"anisotropy", true, false, ALWAYS, ONE},
                {"data", false, true, ALWAYS, FOR_EACH_SET},
                {"sets", true, false, ALWAYS, ONE},
                {"components", true, false, ALWAYS, ONE},
                {"counts", true, false, WITH_POINTS, FOR_EACH_SET},
                {"exposure", true, false, WITH_POINTS, FOR_EACH_SET},
                {"predicted", true, false, WITH_POINTS, FOR_EACH_SET},
                {"predicted_std", true, false, WITH_POINTS, FOR_EACH_SET},
                {"points", false, true, WITH_POINTS, FOR_EACH_SET},
                {"box", true, true, WITH_POINTS, ONE},
                {"origin", true, true, WITH_POINTS, ONE},
                {"centre", true, true, WITH_POINTS, ONE}};

/* The numbers that it has in a run of so many sets and fields. The first data are no sibling. */
static int first_number(const struct sibling *sibling) {
  return strcmp(sibling->dataset, "data") == 0;
}

static int end_number(const struct sibling *sibling, int sets, int fields) {
  return sibling->count == FOR_EACH_SET ? sets : sibling->count == FOR_EACH_FIELD ? fields : 1;
}

static bool can_write(const struct job *job, const struct sibling *sibling) {
  return (job->arguments->command == SOLVE ? sibling->of_solve : sibling->of_simulation) &&
         (sibling->when != WITH_POINTS || placement_of(job) != PLACED_NOWHERE) &&
         (sibling->when != UNDER_GRAVITY || is_under_gravity(job)) &&
         (sibling->when != WITH_CHAINS || samples_by_chains(job));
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
