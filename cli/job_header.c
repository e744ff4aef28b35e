#include "cli/job_header.h"

#include "io/fits/description.h"

#include <string.h>

/* The value of --beam with these widths; empty if the header's axes are not the grid's. */
static struct phrase beam_option(const struct job *job, const struct stated_beam *beam) {
  struct phrase each[3] = {0};
  struct phrase all = {""};
  int axis = 0;
  bool are_equal = true;
  for (int i = 0; i < job->ndim; i++) {
    const double cells = job->shape[i] > 1 && axis < beam->ndim ? beam->widths[axis] : 0;
    axis += job->shape[i] > 1;
    append(each[i].text, sizeof each[i].text, "%.7g", cells * job->box[i] / (double)job->shape[i]);
    append(all.text, sizeof all.text, "%s%s", i ? "," : "", each[i].text);
    are_equal = are_equal && strcmp(each[i].text, each[0].text) == 0;
  }
  if (axis != beam->ndim) {
    return (struct phrase){""};
  }
  return are_equal ? each[0] : all;
}

static struct phrase remedy_for(const struct phrase *option) {
  struct phrase remedy = {""};
  append(remedy.text, sizeof remedy.text,
         option->text[0] ? "--beam %s is round, with the same area"
                         : "give its width with --beam, in the box's units",
         option->text);
  return remedy;
}

static rec_status apply_beam(struct job *job, const struct dataset *data,
                             const struct stated_beam *beam) {
  const struct phrase option = beam_option(job, beam);
  if (!beam->keywords.text[0]) {
    return BAD_INPUT("--beam header needs a FITS input with the keyword BMAJ, which %s lacks; give "
                     "the beam's width, in the box's units",
                     data->format ? data->label : "this run");
  }
  if (beam->obstacle.text[0] || !option.text[0]) {
    return BAD_INPUT("--beam cannot express the beam of %s (%s), since %s; %s", data->label,
                     beam->keywords.text, beam->obstacle.text, remedy_for(&option).text);
  }
  return rec_set(job->solver, "beam", option.text);
}

static void note_beam(struct job *job, struct dataset *data, const struct stated_beam *beam) {
  const struct phrase option = beam_option(job, beam);
  dataset_add_note(data, "the header's beam (%s) is not applied", beam->keywords.text);
  if (beam->obstacle.text[0]) {
    dataset_add_note(data, "--beam cannot express it, since %s; %s", beam->obstacle.text,
                     remedy_for(&option).text);
  } else {
    dataset_add_note(data, "--beam %s applies it, as does --beam header", option.text);
  }
}

rec_status job_read_header(struct job *job, struct data_set *set) {
  struct dataset *data = set->data.grid[0];
  struct fits_description description = {0};
  if (data && data->format == &fits_format) {
    fits_describe(data, &description);
    dataset_add_note(data, "%s", description.distortion);
  }
  const char *const *flag = set->arguments->flag;
  const char *given = given_option(set->arguments, "beam");
  if (given && strcmp(given, "header") == 0) {
    return apply_beam(job, data_of(set), &description.beam);
  }
  if (description.beam.keywords.text[0] && !given && !flag[FLAG_TRANSFER] && !flag[FLAG_PSF]) {
    note_beam(job, data, &description.beam);
  }
  return REC_OK;
}
