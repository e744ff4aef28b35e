#include "cli/picture_maps.h"

#include "base/grid.h"

#include <math.h>
#include <string.h>

static struct slice slice_of(struct job *job, int across) {
  struct slice slice = {job, across, .axes = {across == 0, across == 0 || across == 1 ? 2 : 1}};
  for (int i = 0; i < 2; i++) {
    slice.strides[i] = divide_up(job->shape[slice.axes[i]], MOST_PIXELS);
    slice.sides[i] = (int)divide_up(job->shape[slice.axes[i]], slice.strides[i]);
  }
  return slice;
}

static rec_status take_block(void *context, const int64_t *start, const int64_t *count,
                             const double *values) {
  static double data[REC_BLOCK_CELLS];
  const struct slice *slice = context;
  int64_t at[3] = {0};
  if (slice->across >= 0) {
    at[slice->across] = slice->job->shape[slice->across] / 2 - start[slice->across];
    if (at[slice->across] < 0 || at[slice->across] >= count[slice->across]) {
      return REC_OK;
    }
  }
  TRY(slice->data ? dataset_read(slice->data, start, count, data) : REC_OK);
  const int down = slice->axes[0];
  const int along = slice->axes[1];
  for (int64_t row = divide_up(start[down], slice->strides[0]);
       (at[down] = row * slice->strides[0] - start[down]) < count[down]; row++) {
    for (int64_t column = divide_up(start[along], slice->strides[1]);
         (at[along] = column * slice->strides[1] - start[along]) < count[along]; column++) {
      const int64_t cell = slice->across < 0 ? at[0] * count[1] + at[1]
                                             : (at[0] * count[1] + at[1]) * count[2] + at[2];
      slice->image->values[row * slice->sides[1] + column] =
          slice->data && !isnan(values[cell]) ? data[cell] : values[cell];
    }
  }
  return REC_OK;
}

static rec_status fill_image(struct slice slice, const char *grid, struct dataset *data,
                             struct image *image) {
  slice.image = memset(image, 0, sizeof *image);
  slice.data = data;
  TRY(rec_stream_grid(slice.job->solver, grid, take_block, &slice));
  processes_sum(image->values, slice.sides[0] * slice.sides[1]);
  return REC_OK;
}

/* A survey may well miss the whole of one middle plane, so take the one that it covers best. */
static rec_status choose_slice(struct job *job, struct image *spare, struct slice *best) {
  *best = slice_of(job, -1);
  int most = -1;
  for (int axis = 0; job->ndim == 3 && axis < 3; axis++) {
    const struct slice slice = slice_of(job, axis);
    TRY(fill_image(slice, layer_name("residual", 0, job->sets->components).text, NULL, spare));
    int observed = 0;
    for (int i = 0; i < slice.sides[0] * slice.sides[1]; i++) {
      observed += !isnan(spare->values[i]);
    }
    *best = observed > most ? slice : *best;
    most = observed > most ? observed : most;
  }
  return REC_OK;
}

/* Adds its number, such as ": set 2" or ", component 1", if it is one of several. */
static void add_number(struct map *map, const char *noun, int index, int count) {
  if (count > 1) {
    append(map->title, sizeof map->title, "%s %s %d", strchr(map->title, ':') ? "," : ":", noun,
           index + 1);
  }
}

static rec_status fill_component(struct slice slice, const struct data_set *set, int component,
                                 struct map *data, struct map *residual) {
  const struct phrase grid = layer_name("residual", component, set->components);
  struct map *const both[] = {data, residual};
  data->kind = set->noise_flag == FLAG_EXPOSURE ? MAP_COUNTS : MAP_DATA;
  residual->kind = MAP_RESIDUAL;
  append(data->title, sizeof data->title,
         is_one_map(slice.job) ? "Data (grey: not observed)" : "Data");
  append(residual->title, sizeof residual->title, "Residual, in sigma");
  job_select(slice.job, set);
  for (int i = 0; i < COUNT_OF(both); i++) {
    add_number(both[i], "set", set->index, slice.job->set_count);
    add_number(both[i], slice.job->set_count > 1 ? "comp." : "component", component,
               set->components);
    both[i]->is_computed = true;
    TRY(fill_image(slice, grid.text, both[i] == data ? set->data.grid[component] : NULL,
                   &both[i]->image));
  }
  job_select(slice.job, slice.job->sets);
  return REC_OK;
}

static rec_status fill_field(struct slice slice, int field, struct map *result, struct map *std) {
  const rec_solver *solver = slice.job->solver;
  const int fields = slice.job->fields;
  result->kind = MAP_FIELD;
  result->is_computed = true;
  append(result->title, sizeof result->title, "Result");
  std->kind = MAP_STD;
  std->is_computed = rec_report(solver, "samples") > 0;
  append(std->title, sizeof std->title,
         std->is_computed ? "Uncertainty (%.0f%s samples)" : "Uncertainty",
         rec_report(solver, "samples"),
         rec_report(solver, "approximate") == 1 ? " approximate" : "");
  add_number(result, "field", field, fields);
  add_number(std, "field", field, fields);
  TRY(fill_image(slice, layer_name("field", field, fields).text, NULL, &result->image));
  return std->is_computed
             ? fill_image(slice, layer_name("std", field, fields).text, NULL, &std->image)
             : REC_OK;
}

/* One map has its result beside its data. Otherwise the fields follow all the data. */
static rec_status fill_maps(struct slice slice, struct map *maps) {
  const struct job *job = slice.job;
  if (is_one_map(job)) {
    TRY(fill_component(slice, job->sets, 0, &maps[0], &maps[2]));
    return fill_field(slice, 0, &maps[1], &maps[3]);
  }
  for (const struct data_set *set = job->sets; set < job->sets + job->set_count; set++) {
    for (int i = 0; i < set->components; i++, maps += 2) {
      TRY(fill_component(slice, set, i, &maps[0], &maps[1]));
    }
  }
  for (int field = 0; field < job->fields; field++, maps += 2) {
    TRY(fill_field(slice, field, &maps[0], &maps[1]));
  }
  return REC_OK;
}

rec_status gather_maps(struct job *job, struct map *maps, struct slice *slice) {
  TRY(choose_slice(job, &maps->image, slice));
  return fill_maps(*slice, maps);
}
