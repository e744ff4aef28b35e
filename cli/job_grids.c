#include "cli/job_grids.h"

#include "io/alignment.h"

#include <string.h>
#include <sys/stat.h>

static bool is_of_fields(enum flag flag) { return flag == FLAG_TRUTH || flag == FLAG_INITIAL; }

static bool is_noise(enum flag flag) { return flag >= FLAG_SIGMA && flag <= FLAG_EXPOSURE; }

/* Only its size shows that a raw file has layers. In Fortran's order they could lie either way. */
static bool is_raw_stack(const struct raw_layout *raw, const char *file, int count) {
  struct element element;
  struct stat status;
  return count > 1 && raw->axes.ndim > 0 && raw->dtype && element_parse(raw->dtype, &element) &&
         !(raw->order && *raw->order == 'F') && stat(file, &status) == 0 &&
         (double)status.st_size == (double)count_cells(&raw->axes) * count * element.bytes;
}

rec_status job_open_layer(struct job *job, const struct data_set *set, const struct grid_use *use,
                          const struct sources *sources, int layer, int count,
                          struct dataset **dataset) {
  const bool is_listed = sources->count > 1;
  const struct location *location = &sources->each[is_listed ? layer : 0].location;
  const char *const *flag = set->arguments->flag;
  struct dataset *opened = *dataset = inputs_add(&job->inputs, true);
  struct raw_layout *raw = &opened->raw;
  *raw = (struct raw_layout){flag[FLAG_DTYPE], flag[FLAG_ORDER], job->given_shape};
  if (!flag[FLAG_SHAPE]) {
    raw->axes.ndim = job->ndim;
    memcpy(raw->axes.shape, job->shape, sizeof job->shape);
  }
  if (!is_listed && is_raw_stack(raw, location->file, count)) {
    memmove(raw->axes.shape + 1, raw->axes.shape, sizeof(int64_t) * (size_t)raw->axes.ndim++);
    raw->axes.shape[0] = count;
  }
  if (use->flag == FLAG_INPUT || (count == 2 && !is_listed && use->flag != FLAG_MASK)) {
    opened->part = layer == 0 ? REAL_PART : IMAGINARY_PART;
  }
  opened->gaps.is_never_negative = use->is_never_negative;
  opened->gaps.is_never_nan = use->is_never_nan;
  return dataset_open(opened, location, use->missing);
}

rec_status check_source_count(const struct sources *sources, enum flag flag, int count) {
  if (sources->count == 1 || sources->count == count) {
    return REC_OK;
  }
  return BAD_INPUT("--%s has %d entries, but there %s %d %s%s; give one%s, or correct --%s",
                   flags[flag].name, sources->count, count > 1 ? "are" : "is", count,
                   is_of_fields(flag) ? "field" : "component", count > 1 ? "s" : "",
                   count > 1 ? " for each" : "", is_of_fields(flag) ? "fields" : "response");
}

void layers_add_label(struct layers *layers, const char *label) {
  if (strcmp(layers->label, label) != 0) {
    append(layers->label, sizeof layers->label, "%s%s", layers->label[0] ? "," : "", label);
  }
}

void layers_append(struct layers *layers, struct dataset *grid) {
  layers->grid[layers->count++] = grid;
  layers_add_label(layers, grid->label);
}

static const char *other_remedy(const struct job *job, const struct dataset *dataset,
                                enum flag flag) {
  const struct axes own = without_singletons(&dataset->seen);
  if (own.ndim == job->ndim + 1 && is_of_fields(flag)) {
    return flag == FLAG_TRUTH ? ", with a first axis as long as --fields, or a slice, as "
                                "FILE:NAME[0], or --truth none"
                              : ", or take a slice, as FILE:NAME[0]";
  }
  if (own.ndim == job->ndim + 1) {
    return ", with a first axis as long as --response has components";
  }
  if (own.ndim == 2 && job->ndim == 3 && job->shape[0] == 2) {
    return ", or if the data are two components, give --response";
  }
  return flag == FLAG_MASK ? ", or leave it out with --mask none" : "";
}

rec_status job_fit_shape(const struct job *job, struct dataset *dataset, enum flag flag) {
  if (dataset_take_shape(dataset, job->ndim, job->shape, job->arguments->flag[FLAG_SHAPE])) {
    return REC_OK;
  }
  return BAD_INPUT("%s has %s (%s), but the %s (%s); give a grid of that shape with --%s%s",
                   dataset->label, dataset->is_layer ? "layers of the shape" : "the shape",
                   integers_text(dataset->seen.shape, dataset->seen.ndim, "x").text,
                   flag == FLAG_INPUT ? "first data have" : "data have",
                   integers_text(job->shape, job->ndim, "x").text, flags[flag].name,
                   other_remedy(job, dataset, flag));
}

/* To use the data again is the user's to ask: counts may well be their own variance. */
static rec_status check_is_not_data(struct dataset *dataset, const struct dataset *data,
                                    enum flag flag) {
  const char *name = flags[flag].name;
  if (flag == FLAG_INITIAL || !is_same_array(dataset, data)) {
    return REC_OK;
  }
  if (flag != FLAG_TRUTH && dataset->location.is_default && dataset->format->find_beside) {
    return BAD_INPUT("%s has no %s of its own, only the data %s; name the array to use, as --%s "
                     "%s:NAME",
                     data->location.file, name, data->label, name, data->location.file);
  }
  dataset_add_note(dataset, "this is both the data and the %s", name);
  return REC_OK;
}

/* Whether it has `count` grids, or as many flat arrays, along its first axis. With `is_exact`, they
 * must have the job's shape already. */
static bool is_stack(const struct job *job, const struct dataset *dataset, int count,
                     bool is_exact) {
  struct axes grid = {job->ndim, {job->shape[0], job->shape[1], job->shape[2]}};
  struct axes rest = without_singletons(&dataset->seen);
  if (count == 1 || dataset->is_complex || rest.ndim < 2 || rest.shape[0] != count) {
    return false;
  }
  rest.shape[0] = 1;
  const bool is_flat = rest.ndim == 2 && rest.shape[1] == count_cells(&grid);
  return is_flat || (is_exact ? same_but_for_singletons(&rest, &grid)
                              : rest.ndim == without_singletons(&grid).ndim + 1);
}

/* The slice that picks a component of the data picks that of their noise too, but never a field. */
static rec_status narrow_to_layer(const struct job *job, struct dataset *dataset,
                                  const struct dataset *data, enum flag flag, int layer,
                                  int count) {
  const bool is_apart = !is_same_file(dataset->location.file, data->location.file);
  if (is_of_fields(flag) ? is_stack(job, dataset, count, false)
                         : is_apart && is_stack(job, dataset, count, true)) {
    TRY(dataset_take_layer(dataset, layer));
  }
  if (data->format && dataset->cells > 1) {
    TRY(follow_data(dataset, data, !is_of_fields(flag)));
  }
  return !dataset->is_layer && is_stack(job, dataset, count, false)
             ? dataset_take_layer(dataset, layer)
             : REC_OK;
}

/* A noise may be a number in a file, or one there for each component. */
static rec_status read_numbers(struct job *job, struct dataset *dataset, struct layers *layers) {
  job->inputs.each[job->inputs.count - 1].is_grid = false;
  layers_add_label(layers, dataset->label);
  TRY(dataset_read_all(dataset, layers->number + layers->count));
  layers->count += (int)dataset->cells;
  return REC_OK;
}

static rec_status add_layer(struct job *job, const struct data_set *set, const struct grid_use *use,
                            const struct sources *sources, struct layers *layers) {
  const int layer = layers->count;
  const bool is_listed = sources->count > 1;
  const struct source *source = &sources->each[is_listed ? layer : 0];
  if (!source->location.file[0]) {
    layers->number[layers->count++] = source->number;
    return REC_OK;
  }
  const int count = is_of_fields(use->flag) ? job->fields : set->components;
  struct dataset *dataset = NULL;
  TRY(job_open_layer(job, set, use, sources, layer, count, &dataset));
  if (is_noise(use->flag) &&
      (dataset->cells == 1 || (dataset->cells == count && !is_listed && !dataset->is_complex))) {
    return read_numbers(job, dataset, layers);
  }
  const bool has_own_data = set->data.count > 0 && !is_of_fields(use->flag);
  const struct dataset *data = has_own_data ? set->data.grid[layer] : data_of(set);
  TRY(narrow_to_layer(job, dataset, data, use->flag, layer, is_listed ? 1 : count));
  TRY(job_fit_shape(job, dataset, use->flag));
  TRY(data->format ? check_aligned(dataset, data) : REC_OK);
  for (int i = 0; i < set->data.count && set->data.grid[i]; i++) {
    TRY(check_is_not_data(dataset, set->data.grid[i], use->flag));
  }
  layers_append(layers, dataset);
  return REC_OK;
}

/* Of one source: whether the next layer could be other cells than the first. */
static bool may_have_more(const struct job *job, const struct layers *layers) {
  if (!layers->label[0]) {
    return false;
  }
  const struct dataset *first = &job->inputs.each[job->inputs.count - 1].dataset;
  return first->is_sliced || first->is_complex;
}

static bool are_all_one(const struct layers *layers) {
  for (int i = 1; i < layers->count; i++) {
    if (!layers->grid[0] || !is_same_array(layers->grid[0], layers->grid[i])) {
      return false;
    }
  }
  return true;
}

rec_status job_open_grids(struct job *job, const struct data_set *set, const struct grid_use *use,
                          const struct sources *sources, struct layers *layers) {
  const int count = is_of_fields(use->flag) ? job->fields : set->components;
  TRY(check_source_count(sources, use->flag, count));
  TRY(add_layer(job, set, use, sources, layers));
  const int with_first = job->inputs.count;
  const bool has_more = sources->count > 1 || may_have_more(job, layers);
  while (has_more && layers->count < count) {
    TRY(add_layer(job, set, use, sources, layers));
  }
  if (sources->count == 1 && are_all_one(layers)) {
    inputs_keep(&job->inputs, with_first);
    layers->count = 1;
  }
  return is_of_fields(use->flag) && layers->count < count
             ? BAD_INPUT("%s is one grid, but there are %d fields; give --%s one for each, along a "
                         "first axis or between commas, or --truth none",
                         layers->label, count, flags[use->flag].name)
             : REC_OK;
}

rec_status job_attach_grids(struct job *job, const struct layers *layers, const char *name) {
  TRY(rec_set_label(job->solver, name, layers->label));
  for (int i = 0; i < layers->count; i++) {
    TRY(rec_set_reader(job->solver, layer_name(name, i, layers->count).text, dataset_read,
                       layers->grid[i]));
  }
  return REC_OK;
}
