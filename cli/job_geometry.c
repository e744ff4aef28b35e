/* The job's shape and box: from the flags, or else from the data's file. What neither gives
 * is left as 0 if there are points to choose it from. */
#include "cli/job_grids.h"

#include "base/grid.h"
#include "io/box.h"

#include <math.h>
#include <string.h>

static const double most_box_difference = 1e-3;

static rec_status parse_shape(struct job *job, const char *text) {
  /* Not split at the x directly, since 0x10 would be read as one hexadecimal number. */
  struct phrase list = {""};
  append(list.text, sizeof list.text, "%s", text);
  for (char *cross = NULL; (cross = strpbrk(list.text, "xX"));) {
    *cross = ',';
  }
  double sides[3];
  job->ndim = parse_numbers(list.text, ',', sides, 3);
  bool good = job->ndim >= 2;
  for (int i = 0; i < job->ndim; i++) {
    good = good && sides[i] >= 1 && sides[i] < 0x1p62 && sides[i] == floor(sides[i]);
    job->given_shape.shape[i] = job->shape[i] = good ? (int64_t)sides[i] : 0;
  }
  job->given_shape.ndim = job->ndim;
  return good ? REC_OK
              : BAD_INPUT("--shape cannot be '%s'; give two or three whole numbers, such as "
                          "256x256x256",
                          text);
}

/* Axes of one cell are dropped, unless the box has a side for them. */
static rec_status take_shape_of_data(struct job *job, int box_sides) {
  struct dataset *data = job->first_grid;
  const bool keeps_all = data->seen.ndim == 2 || (data->seen.ndim == 3 && box_sides == 3);
  const struct axes axes = keeps_all ? data->seen : without_singletons(&data->seen);
  const struct phrase given = integers_text(data->seen.shape, data->seen.ndim, "x");
  if (job->ndim == 0 && axes.ndim != 2 && axes.ndim != 3) {
    return BAD_INPUT("%s has the shape (%s); save it as a 2D or 3D grid%s", data->label, given.text,
                     axes.ndim == 1  ? ", or give --shape"
                     : axes.ndim > 3 ? ", or take a slice, as FILE:NAME[0,...], or if its first "
                                       "axis holds components, give --response"
                                     : "");
  }
  if (job->ndim == 0) {
    job->ndim = axes.ndim;
    memcpy(job->shape, axes.shape, sizeof job->shape);
  }
  struct grid grid;
  if (grid_init(&grid, job->ndim, job->shape, (const double[]){1, 1, 1}) != REC_OK) {
    return BAD_INPUT("%s: %s", data->label, rec_error());
  }
  return dataset_take_shape(data, job->ndim, job->shape, true)
             ? REC_OK
             : BAD_INPUT("%s has %s (%s), which is not --shape %s; remove that, or give it "
                         "a flat C-order array of as many cells",
                         data->label, data->is_layer ? "components of the shape" : "the shape",
                         given.text, job->arguments->flag[FLAG_SHAPE]);
}

rec_status job_refuse_missing_box(const struct job *job) {
  const char *file = first_grid_of(job)->location.file;
  const char *doubt = job->stated_box.doubt.text;
  return BAD_INPUT("%s has no box%s%s; give its side with --box L, or one for each axis%s",
                   file[0] ? file : "the simulation", doubt[0] ? " that is certain, since " : "",
                   doubt, file[0] ? " (--auto needs none, unless a spectrum is given)" : "");
}

static rec_status take_box(struct job *job, const struct stated_box *box) {
  const char *text = job->arguments->flag[FLAG_BOX];
  const char *file = first_grid_of(job)->location.file;
  if (job->chose_box) {
    return REC_OK;
  }
  if (!text && box->count == 0 && job->arguments->command == PLAN) {
    job->box[0] = job->box[1] = job->box[2] = 1; /* memory does not depend on it */
    return REC_OK;
  }
  if (!text && box->count == 0) {
    job->has_unit_cells = true;
    for (int i = 0; i < job->ndim; i++) {
      job->box[i] = (double)job->shape[i];
    }
    return is_automatic(job->arguments) ? REC_OK : job_refuse_missing_box(job);
  }
  bool good = box->count == 1 || box->count == job->ndim;
  for (int i = 0; i < job->ndim; i++) {
    job->box[i] = box->sides[box->count == 1 ? 0 : i];
    good = good && job->box[i] > 0;
  }
  if (!good) {
    return BAD_INPUT(
        "%s%s%s is not a box for %d axes; give --box one positive length, or %d between commas%s",
        text ? "--box " : box->origin.text, text ? "" : " in ", text ? text : file, job->ndim,
        job->ndim,
        box->count == 2 && job->ndim == 3 && job->shape[0] == 2
            ? ", or if the data are two components, give --response"
            : "");
  }
  return REC_OK;
}

/* A catalogue's exposure gives the shape, unless it is one number. Its set opens it again. */
static rec_status open_exposure(struct job *job, const struct data_set *set) {
  static struct sources sources;
  const int opened = job->inputs.count;
  TRY(sources_parse(&sources, FLAG_EXPOSURE, set->arguments->flag[FLAG_EXPOSURE], "exposure"));
  if (!sources.each->location.file[0]) {
    return REC_OK;
  }
  struct dataset *exposure = NULL;
  TRY(job_open_layer(job, set,
                     &(struct grid_use){.flag = FLAG_EXPOSURE, .missing = MISSING_DECLARED},
                     &sources, 0, 1, &exposure));
  job->inputs.each[opened].is_grid = false;
  job->first_grid = exposure->cells > 1 ? exposure : NULL;
  if (!job->first_grid) {
    inputs_keep(&job->inputs, opened);
  }
  return REC_OK;
}

static rec_status open_first_grid(struct job *job, struct data_set *set) {
  const char *const *flag = set->arguments->flag;
  job->first_grid_set = set->index;
  if (flag[FLAG_POINTS]) {
    return is_catalogue(set->arguments) && flag[FLAG_EXPOSURE] ? open_exposure(job, set) : REC_OK;
  }
  TRY(flag[FLAG_INPUT] ? job_open_data(job, set) : REC_OK);
  job->first_grid = set->data.grid[0];
  return REC_OK;
}

/* Once the grid's axes are known, if anything but the points gives them. */
static rec_status take_axes_of_points(struct job *job) {
  for (const struct data_set *set = job->sets; set < job->sets + job->set_count; set++) {
    const struct named_columns *positions = &set->positions;
    job->ndim = job->ndim == 0 ? positions->count : job->ndim;
    if (positions->count > 0 && positions->count != job->ndim) {
      return BAD_INPUT("--%s names %d columns, but %s has %d axes; give one for each axis",
                       flags[positions->flag].name, positions->count,
                       job->first_grid ? job->first_grid->label : "--shape", job->ndim);
    }
  }
  return REC_OK;
}

rec_status job_find_geometry(struct job *job) {
  const char *const *flag = job->arguments->flag;
  if (!names_data(job->arguments) && (!flag[FLAG_SHAPE] || job->arguments->command == SOLVE)) {
    return BAD_INPUT("there is no grid; give %s, or see reconstruct --help",
                     job->arguments->command == SOLVE ? "--input FILE or --points TABLE"
                                                      : "--shape, such as 256x256x256");
  }
  TRY(flag[FLAG_SHAPE] ? parse_shape(job, flag[FLAG_SHAPE]) : REC_OK);
  /* Only points leave the grid to a later set. */
  bool has_points = false;
  for (int i = 0; i < job->set_count; i++) {
    if (!job->first_grid && (i == 0 || flag[FLAG_POINTS])) {
      TRY(name_the_set(open_first_grid(job, &job->sets[i]), i, job->set_count));
    }
    has_points = has_points || job->sets[i].arguments->flag[FLAG_POINTS];
  }
  if (has_points && !job->first_grid) {
    job->chose_shape = !flag[FLAG_SHAPE];
    job->chose_box = !flag[FLAG_BOX];
    job->chose_origin = !given_option(job->arguments, "origin");
  }
  if (first_grid_of(job)->format == &raw_format) {
    job->ndim = 0; /* --shape was that of the file, before any slice */
  }
  if (flag[FLAG_BOX]) {
    job->stated_box.count = parse_numbers(flag[FLAG_BOX], ',', job->stated_box.sides, 3);
  } else if (job->first_grid) {
    TRY(dataset_find_box(job->first_grid, &job->stated_box));
  }
  TRY(job->first_grid ? take_shape_of_data(job, job->stated_box.count) : REC_OK);
  TRY(take_axes_of_points(job));
  return take_box(job, &job->stated_box);
}

/* --box overrules what any file says. */
rec_status job_check_box(const struct job *job, const struct data_set *set) {
  const bool is_from_file = job->stated_box.count > 0 && !job->arguments->flag[FLAG_BOX];
  for (int i = data_of(set) == job->first_grid; is_from_file && i < set->data.count; i++) {
    struct stated_cells cells;
    TRY(dataset_find_cells(set->data.grid[i], &cells));
    for (int axis = 0; axis < cells.count; axis++) {
      const double side = cells.sizes[axis] * (double)job->shape[axis];
      if (side > 0 && fabs(side / job->box[axis] - 1) > most_box_difference) {
        return BAD_INPUT("%s has a box of side %g along axis %d, but that of %s is %g; resample it "
                         "onto their grid, or if the cells do match, give --box",
                         set->data.grid[i]->label, side, axis, job->first_grid->label,
                         job->box[axis]);
      }
    }
  }
  return REC_OK;
}
