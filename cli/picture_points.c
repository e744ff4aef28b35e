#include "cli/picture_points.h"

#include "base/grid.h"
#include "base/random.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_SHOWN = 1 << 20, POINTS_IN_PIXEL = 12 };

static struct shown_points sample_of(const struct data_set *set) {
  const int64_t rows = row_table_rows(set->points.rows);
  const int64_t stride = divide_up(rows, MOST_SHOWN);
  return (struct shown_points){rows / stride, .stride = stride};
}

int64_t shown_points_bytes(const struct data_set *set) {
  return sample_of(set).count * (int64_t)sizeof(struct dot) +
         (int64_t)sizeof(int) * MOST_PIXELS * MOST_PIXELS;
}

/* One of `stride` at random, since a fixed step could keep time with the rows of a lattice. */
static int64_t pick(int64_t index, int64_t stride) {
  double pair[2] = {0};
  if (stride > 1) {
    random_uniform_pair(0, 0, index, pair);
  }
  return index * stride + least((int64_t)(pair[0] * (double)stride), stride - 1);
}

/* The place in a block of the row that is shown as number `index`; -1 if it is in another. */
static int64_t place_in_block(const struct shown_points *points, int64_t index, int64_t start,
                              int64_t count) {
  const int64_t place = pick(index, points->stride) - start;
  return place >= 0 && place < count ? place : -1;
}

static int64_t end_of_block(const struct shown_points *points, int64_t start, int64_t count) {
  return least(points->count, divide_up(start + count, points->stride));
}

static bool is_shown(const struct dot *dot) { return !isnan(dot->share[0] + dot->share[1]); }

static double share_of_box(const struct job *job, int axis, double position) {
  return (position - job->origin[axis]) / job->box[axis];
}

static bool is_near(const struct slice *slice, double position) {
  const int64_t cells = slice->job->shape[slice->across];
  const int64_t middle = cells / 2;
  return fabs(share_of_box(slice->job, slice->across, position) * (double)cells - 0.5 -
              (double)middle) < 1;
}

struct locator {
  const struct slice *slice;
  struct shown_points *points;
  int axis;
  int64_t near;
};

static rec_status count_block(void *context, __attribute__((unused)) const int64_t *start,
                              const int64_t *count, const double *positions) {
  struct locator *locator = context;
  for (int64_t i = 0; i < *count; i++) {
    locator->near += is_near(locator->slice, positions[i]);
  }
  return REC_OK;
}

static rec_status stream_positions(struct locator *locator, rec_writer writer) {
  const struct job *job = locator->slice->job;
  return rec_stream_grid(job->solver, layer_name("position", locator->axis, job->ndim).text, writer,
                         locator);
}

rec_status count_points_near(const struct slice *slice, int64_t *count) {
  struct locator locator = {slice, .axis = slice->across};
  TRY(stream_positions(&locator, count_block));
  *count = locator.near;
  return REC_OK;
}

/* Each axis adds to the zeroed dots, so that a NaN stays. */
static rec_status locate_block(void *context, const int64_t *start, const int64_t *count,
                               const double *positions) {
  const struct locator *locator = context;
  const struct slice *slice = locator->slice;
  const struct shown_points *points = locator->points;
  for (int64_t i = *start / points->stride; i < end_of_block(points, *start, *count); i++) {
    const int64_t at = place_in_block(points, i, *start, *count);
    if (at >= 0 && locator->axis == slice->across) {
      points->each[i].share[0] += is_near(slice, positions[at]) ? 0 : NAN;
    } else if (at >= 0) {
      const double share = share_of_box(slice->job, locator->axis, positions[at]);
      points->each[i].share[locator->axis == slice->axes[1]] +=
          share >= 0 && share <= 1 ? (float)share : NAN;
    }
  }
  return REC_OK;
}

rec_status locate_points(const struct slice *slice, const struct data_set *set,
                         struct shown_points *points) {
  *points = sample_of(set);
  points->each = calloc((size_t)points->count, sizeof *points->each);
  points->in_pixel = malloc(sizeof *points->in_pixel * MOST_PIXELS * MOST_PIXELS);
  TRY(processes_agree(points->each && points->in_pixel ? REC_OK : NO_MEMORY("--plot")));
  for (int axis = 0; axis < slice->job->ndim; axis++) {
    TRY(stream_positions(&(struct locator){slice, points, .axis = axis}, locate_block));
  }
  return REC_OK;
}

void shown_points_free(struct shown_points *points) {
  free(points->each);
  free(points->in_pixel);
}

static int64_t count_shown(const struct shown_points *points) {
  int64_t count = 0;
  for (int64_t i = 0; i < points->count; i++) {
    count += is_shown(&points->each[i]);
  }
  return count;
}

struct painter {
  const struct shown_points *points;
  struct row_column *column;
  struct map *maps[2]; /* of the data and the residual */
};

static int pixel_of(const struct map *map, const struct dot *dot) {
  int along[2];
  for (int i = 0; i < 2; i++) {
    along[i] = (int)least((int64_t)(dot->share[i] * (float)map->sides[i]), map->sides[i] - 1);
  }
  return along[0] * map->sides[1] + along[1];
}

static void add_point(const struct painter *painter, const struct dot *dot, const double both[2]) {
  for (int i = 0; i < 2; i++) {
    struct map *map = painter->maps[i];
    const int pixel = map->is_of_dots ? map->dots.count++ : pixel_of(map, dot);
    map->image.values[pixel] += both[i];
    if (map->is_of_dots) {
      map->dots.each[pixel] = *dot;
    } else {
      painter->points->in_pixel[pixel] += i == 0;
    }
  }
}

static rec_status paint_block(void *context, const int64_t *start, const int64_t *count,
                              const double *residuals) {
  static double data[REC_BLOCK_CELLS];
  const struct painter *painter = context;
  const struct shown_points *points = painter->points;
  TRY(row_column_read(painter->column, start, count, data));
  for (int64_t i = *start / points->stride; i < end_of_block(points, *start, *count); i++) {
    const int64_t at = place_in_block(points, i, *start, *count);
    if (at >= 0 && is_shown(&points->each[i]) && !isnan(residuals[at])) {
      add_point(painter, &points->each[i], (const double[]){data[at], residuals[at]});
    }
  }
  return REC_OK;
}

/* Square pixels, unless the slice's own are larger. */
static void choose_pixels(const struct slice *slice, int64_t shown, struct map *map) {
  const double *box = slice->job->box;
  map->is_of_dots = shown <= MOST_DOTS;
  for (int i = 0; i < 2; i++) {
    const double aspect = box[slice->axes[i]] / box[slice->axes[1 - i]];
    map->sides[i] =
        (int)fmin(slice->sides[i], ceil(sqrt(aspect * (double)shown / POINTS_IN_PIXEL)));
  }
}

rec_status fill_point_maps(const struct slice *slice, const struct data_set *set, int component,
                           const struct shown_points *points, struct map *data,
                           struct map *residual) {
  const int64_t shown = count_shown(points);
  choose_pixels(slice, shown, data);
  choose_pixels(slice, shown, residual);
  const int pixels = data->is_of_dots ? 0 : data->sides[0] * data->sides[1];
  for (int i = 0; i < pixels; i++) {
    points->in_pixel[i] = 0;
  }
  struct painter painter = {points, set->data.column[component], {data, residual}};
  TRY(processes_agree(rec_stream_grid(slice->job->solver,
                                      layer_name("residual", component, set->components).text,
                                      paint_block, &painter)));
  /* So scaled, a residual has an rms of about 1 however many points its pixel has. */
  for (int i = 0; i < pixels; i++) {
    const double count = points->in_pixel[i] > 0 ? (double)points->in_pixel[i] : NAN;
    data->image.values[i] /= count;
    residual->image.values[i] /= sqrt(count);
  }
  if (pixels > 0) {
    append(data->caption, sizeof data->caption, "the mean in each pixel%s",
           points->stride > 1 ? ", of a subsample" : "");
    append(residual->caption, sizeof residual->caption, "the sum in each pixel, over sqrt(points)");
  }
  return REC_OK;
}

int64_t add_dots(const struct shown_points *points, int most, struct dots *dots) {
  const int64_t shown = count_shown(points);
  const int64_t stride = greatest(1, divide_up(shown, most));
  for (int64_t i = 0, seen = 0; i < points->count; i++) {
    if (is_shown(&points->each[i])) {
      if (seen == pick(seen / stride, stride)) {
        dots->each[dots->count++] = points->each[i];
      }
      seen++;
    }
  }
  return shown * points->stride;
}
