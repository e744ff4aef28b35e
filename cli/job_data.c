/* A set's data: one grid; or its components along a first axis, in a complex array or in a list. */
#include "cli/job_grids.h"

#include "base/grid.h"
#include "io/alignment.h"

static const struct grid_use use = {.flag = FLAG_INPUT, .missing = MISSING_OR_FILL};

/* How many axes the grid would have, if the first data are components. */
static rec_status probe_axes(struct job *job, const struct data_set *set,
                             const struct sources *sources, int *ndim) {
  const int opened = job->inputs.count;
  struct dataset *data = NULL;
  TRY(job_open_layer(job, set, &use, sources, 0, 1, &data));
  const int axes =
      without_singletons(&data->seen).ndim - (sources->count == 1 && !data->is_complex);
  *ndim = (int)greatest(2, least(axes, 3));
  inputs_keep(&job->inputs, opened);
  return REC_OK;
}

/* The grid is not known until the components are told from it, so a tiny solver is asked. */
static rec_status count_components(struct job *job, struct data_set *set,
                                   const struct sources *sources) {
  const char *response = given_option(set->arguments, "response");
  set->components = 1;
  if (!response) {
    return REC_OK;
  }
  int ndim = job->ndim;
  TRY(ndim == 0 ? probe_axes(job, set, sources, &ndim) : REC_OK);
  rec_solver *solver = NULL;
  TRY(rec_create(&solver, ndim, (const int64_t[]){2, 2, 2}, (const double[]){1, 1, 1}));
  const rec_status status = rec_set(solver, "response", response);
  set->components = rec_components(solver);
  rec_destroy(solver);
  return status;
}

static rec_status refuse_shape(const struct data_set *set, const struct dataset *data) {
  const struct axes axes = without_singletons(&data->seen);
  const struct phrase shape = integers_text(data->seen.shape, data->seen.ndim, "x");
  const char *response = given_option(set->arguments, "response");
  if (axes.ndim > 2 && axes.shape[axes.ndim - 1] == set->components) {
    return BAD_INPUT(
        "%s has the shape (%s), with the components last; move them to the first axis, "
        "as with numpy.moveaxis, or list them, as --input 'FILE[...,0],FILE[...,1]'",
        data->label, shape.text);
  }
  return BAD_INPUT("%s has the shape (%s), but --response %s has %d components; give them along a "
                   "first axis%s, or as a list, such as --input a.fits,b.fits%s",
                   data->label, shape.text, response, set->components,
                   axes.ndim > 2 ? " (a slice such as FILE[1:3] picks some)" : "",
                   set->components == 2 ? ", or as complex numbers" : "");
}

static rec_status narrow_to_component(const struct data_set *set, struct dataset *data,
                                      bool is_listed, int component) {
  if (data->is_complex) {
    return set->components == 2 && !is_listed
               ? REC_OK
               : BAD_INPUT("%s holds complex numbers; save it as real numbers, or if those are all "
                           "of two components, give it alone with a --response such as shear",
                           data->label);
  }
  if (is_listed || set->components == 1) {
    return REC_OK;
  }
  const struct axes axes = without_singletons(&data->seen);
  return axes.ndim > 1 && axes.shape[0] == set->components ? dataset_take_layer(data, component)
                                                           : refuse_shape(set, data);
}

rec_status job_open_data(struct job *job, struct data_set *set) {
  static struct sources sources;
  const char *input = set->arguments->flag[FLAG_INPUT];
  if (!input && set->arguments->command == SOLVE) {
    return BAD_INPUT("it has no data; give --input after each --and, or --points");
  }
  TRY(input ? sources_parse(&sources, FLAG_INPUT, input, "data") : REC_OK);
  TRY(count_components(job, set, &sources));
  TRY(input ? check_source_count(&sources, FLAG_INPUT, set->components) : REC_OK);
  for (int i = 0; input && i < set->components; i++) {
    struct dataset *data = NULL;
    TRY(job_open_layer(job, set, &use, &sources, i, set->components, &data));
    TRY(narrow_to_component(set, data, sources.count > 1, i));
    layers_append(&set->data, data);
  }
  return REC_OK;
}

static void note_any_repeat(const struct job *job, struct dataset *data) {
  for (const struct input *input = job->inputs.each; &input->dataset != data; input++) {
    if (input->is_grid && is_same_array(&input->dataset, data)) {
      dataset_add_note(data, "it is used twice, as though it were independent data");
      return;
    }
  }
}

rec_status job_attach_data(struct job *job, struct data_set *set) {
  const struct dataset *first = first_grid_of(job);
  if (set->components != rec_components(job->solver)) {
    return BAD_INPUT("%s has %d components, but its response has %d on a grid of %d axes; correct "
                     "--box or --response",
                     set->data.label, set->components, rec_components(job->solver), job->ndim);
  }
  for (int i = 0; i < set->data.count; i++) {
    struct dataset *data = set->data.grid[i];
    TRY(job_fit_shape(job, data, FLAG_INPUT));
    if (data != first && first->format) {
      TRY(check_aligned(data, first));
      note_any_repeat(job, data);
    }
  }
  TRY(job_check_box(job, set));
  if (job->ndim == 3 && job->shape[0] == 2 && set->data.count == 1 &&
      !given_option(set->arguments, "response")) {
    dataset_add_note(set->data.grid[0], "it is taken as a cube of two planes; if those are the "
                                        "components of a map, give --response");
  }
  return set->data.count > 0 ? job_attach_grids(job, &set->data, "data") : REC_OK;
}
