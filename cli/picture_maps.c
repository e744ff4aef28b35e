#include "cli/picture_maps.h"

#include "base/grid.h"
#include "cli/chain_report.h"
#include "cli/picture_memory.h"
#include "cli/picture_points.h"

#include <math.h>
#include <string.h>

enum { MOST_MARKS = 1000 }; /* more would hide the result */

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
                             struct map *map) {
  memcpy(map->sides, slice.sides, sizeof map->sides);
  slice.image = memset(&map->image, 0, sizeof map->image);
  slice.data = data;
  TRY(rec_stream_grid(slice.job->solver, grid, take_block, &slice));
  processes_sum(map->image.values, slice.sides[0] * slice.sides[1]);
  return REC_OK;
}

static rec_status count_observed(const struct slice *slice, struct map *spare, int64_t *observed) {
  const struct data_set *set = slice->job->sets;
  if (is_measured_at_points(set->arguments)) {
    return count_points_near(slice, observed);
  }
  TRY(fill_image(*slice, layer_name("residual", 0, set->components).text, NULL, spare));
  for (int i = 0; i < slice->sides[0] * slice->sides[1]; i++) {
    *observed += !isnan(spare->image.values[i]);
  }
  return REC_OK;
}

/* A survey may well miss the whole of one middle plane, so take the one that it covers best. */
static rec_status choose_slice(struct job *job, struct map *spare, struct slice *best) {
  *best = slice_of(job, -1);
  int64_t most = -1;
  for (int axis = 0; job->ndim == 3 && axis < 3; axis++) {
    const struct slice slice = slice_of(job, axis);
    int64_t observed = 0;
    TRY(count_observed(&slice, spare, &observed));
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

static void name_component(const struct job *job, const struct data_set *set, int component,
                           struct map *data, struct map *residual) {
  struct map *const both[] = {data, residual};
  const bool counts = is_catalogue(set->arguments);
  data->kind = counts || set->noise_flag == FLAG_EXPOSURE ? MAP_COUNTS : MAP_DATA;
  residual->kind = MAP_RESIDUAL;
  append(data->title, sizeof data->title, "%s%s", counts ? "Counts" : "Data",
         is_one_map(job) ? " (grey: not observed)" : "");
  append(residual->title, sizeof residual->title, "Residual, in sigma");
  for (int i = 0; i < COUNT_OF(both); i++) {
    add_number(both[i], "set", set->index, job->set_count);
    add_number(both[i], job->set_count > 1 ? "comp." : "component", component, set->components);
    both[i]->is_computed = true;
  }
}

static rec_status fill_component(struct slice slice, const struct data_set *set, int component,
                                 struct map *data, struct map *residual) {
  const struct phrase grid = layer_name("residual", component, set->components);
  TRY(fill_image(slice, grid.text, NULL, residual));
  if (!is_catalogue(set->arguments)) {
    return fill_image(slice, grid.text, set->data.grid[component], data);
  }
  TRY(fill_image(slice, "counts", NULL, data));
  for (int i = 0; i < slice.sides[0] * slice.sides[1]; i++) {
    data->image.values[i] = isnan(residual->image.values[i]) ? NAN : data->image.values[i];
  }
  return REC_OK;
}

/* One map has any density, and its result, between its data and its residual. */
static rec_status fill_set(struct slice slice, const struct data_set *set,
                           const struct shown_points *points, struct map *maps) {
  for (int i = 0; i < set->components; i++, maps += 2) {
    struct map *residual = &maps[is_one_map(slice.job) ? 2 + is_under_gravity(slice.job) : 1];
    name_component(slice.job, set, i, maps, residual);
    TRY(is_measured_at_points(set->arguments)
            ? fill_point_maps(&slice, set, i, points, maps, residual)
            : fill_component(slice, set, i, maps, residual));
  }
  return REC_OK;
}

static rec_status fill_field(struct slice slice, int field, struct map *result, struct map *std) {
  const rec_solver *solver = slice.job->solver;
  const int fields = slice.job->fields;
  result->kind = MAP_FIELD;
  result->is_computed = true;
  const bool has_mean = samples_by_chains(slice.job) && rec_report(solver, "samples") > 0;
  append(result->title, sizeof result->title, "%s%s",
         is_under_gravity(slice.job) ? "Initial field" : "Result",
         has_mean ? " (posterior mean)" : "");
  std->kind = MAP_STD;
  std->is_computed = rec_report(solver, "samples") > 0;
  append(std->title, sizeof std->title,
         std->is_computed ? "Uncertainty (%.0f%s samples)" : "Uncertainty",
         rec_report(solver, "samples"),
         rec_report(solver, "approximate") == 1 ? " approximate" : "");
  add_number(result, "field", field, fields);
  add_number(std, "field", field, fields);
  TRY(fill_image(slice, layer_name(has_mean ? "mean" : "field", field, fields).text, NULL, result));
  return std->is_computed ? fill_image(slice, layer_name("std", field, fields).text, NULL, std)
                          : REC_OK;
}

/* That of the first set. */
static rec_status fill_density(struct slice slice, struct map *density) {
  density->kind = MAP_FIELD;
  density->is_computed = true;
  append(density->title, sizeof density->title, "Evolved density");
  return fill_image(slice, "density", NULL, density);
}

/* Marks some of each set's points on the first field's result. */
static rec_status fill_sets(struct slice slice, struct map *maps, struct map *result) {
  const struct job *job = slice.job;
  int64_t all = 0;
  for (const struct data_set *set = job->sets; set < job->sets + job->set_count; set++) {
    struct shown_points points = {.stride = 1};
    job_select(job, set);
    rec_status status = set->points.rows ? locate_points(&slice, set, &points) : REC_OK;
    status = status ? status : fill_set(slice, set, &points, maps);
    all += status ? 0 : add_dots(&points, MOST_MARKS / job->set_count, &result->dots);
    shown_points_free(&points);
    TRY(status);
    maps += 2 * (ptrdiff_t)set->components;
  }
  job_select(job, job->sets);
  if (all > 0) {
    append(result->caption, sizeof result->caption, "dots: %s%d point%s%s",
           all > result->dots.count ? "a sample of " : "the ", result->dots.count,
           result->dots.count > 1 ? "s" : "", slice.across >= 0 ? " near the slice" : "");
  }
  return REC_OK;
}

/* One map has its result beside its data. Otherwise the fields follow all the data, and any density
 * comes last. */
static rec_status fill_maps(struct slice slice, struct map *maps) {
  const struct job *job = slice.job;
  const int densities = is_under_gravity(job);
  const int end_of_fields = picture_map_count(job) - densities;
  struct map *first = &maps[is_one_map(job) ? 1 + densities : end_of_fields - 2 * job->fields];
  TRY(densities > 0 ? fill_density(slice, &maps[is_one_map(job) ? 1 : end_of_fields]) : REC_OK);
  TRY(fill_sets(slice, maps, first));
  for (int field = 0; field < job->fields; field++) {
    struct map *result = &first[2 * (ptrdiff_t)field];
    TRY(fill_field(slice, field, result, &result[is_one_map(job) ? 2 : 1]));
    if (field > 0) {
      result->dots = first->dots;
    }
  }
  return REC_OK;
}

rec_status gather_maps(struct job *job, struct map *maps, struct slice *slice) {
  TRY(choose_slice(job, maps, slice));
  return fill_maps(*slice, maps);
}
