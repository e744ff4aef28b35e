#include "plot/panels.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { STOPS = 5, UNOBSERVED = 0xb0b0b0 };

static const unsigned diverging[STOPS] = {0x1a3a7a, 0x5b9bd0, 0xfbfbf8, 0xe58a5e, 0x84141e};
static const unsigned sequential[STOPS] = {0x2a0d52, 0x38598c, 0x21918c, 0x62c65f, 0xfae528};

static uint32_t colour_at(const unsigned *stops, double share) {
  const double place = fmin(fmax(share, 0), 1) * (STOPS - 1);
  const int stop = (int)fmin(place, STOPS - 2);
  uint32_t colour = 0;
  for (int shift = 0; shift < 24; shift += 8) {
    const double from = stops[stop] >> shift & 255;
    const double to = stops[stop + 1] >> shift & 255;
    colour |= (uint32_t)lround(from + (place - stop) * (to - from)) << shift;
  }
  return colour;
}

static int by_size(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* All but the outer percents, and for a diverging map as far on each side of its centre. */
static struct scale range_of(const struct image *image, int pixels, bool diverges,
                             bool about_zero) {
  static struct image sorted;
  int count = 0;
  for (int i = 0; i < pixels; i++) {
    sorted.values[count] = image->values[i];
    count += isfinite(image->values[i]) != 0;
  }
  if (count == 0) {
    return (struct scale){-1, 1, false};
  }
  qsort(sorted.values, (size_t)count, sizeof(double), by_size);
  const double low = sorted.values[count / 100];
  const double high = sorted.values[count - 1 - count / 100];
  const double median = sorted.values[count / 2];
  const double centre = !diverges                                       ? (low + high) / 2
                        : about_zero || fabs(median) < (high - low) / 4 ? 0
                                                                        : median;
  const double reach = fmax(fmax(high - centre, centre - low), 1e-4 * fabs(centre));
  return (struct scale){centre - (reach > 0 ? reach : 1), centre + (reach > 0 ? reach : 1), false};
}

/* The first row is at the bottom. */
static void paint(cairo_t *canvas, const struct frame *frame, uint32_t *pixels, int rows,
                  int columns) {
  cairo_surface_t *surface = cairo_image_surface_create_for_data(
      (unsigned char *)pixels, CAIRO_FORMAT_RGB24, columns, rows, 4 * columns);
  cairo_save(canvas);
  cairo_translate(canvas, frame->left, frame->top + frame->height);
  cairo_scale(canvas, frame->width / columns, -frame->height / rows);
  cairo_set_source_surface(canvas, surface, 0, 0);
  cairo_pattern_set_filter(cairo_get_source(canvas), CAIRO_FILTER_NEAREST);
  cairo_paint(canvas);
  cairo_restore(canvas);
  cairo_surface_destroy(surface);
}

static void draw_captions(cairo_t *canvas, const struct frame *frame, const struct map *map,
                          int pixels, const struct scale *colours) {
  const struct image *image = &map->image;
  draw_caption(canvas, frame, 0, map->caption);
  double low = INFINITY;
  double high = -INFINITY;
  for (int i = 0; i < pixels; i++) {
    low = fmin(low, image->values[i]);
    high = fmax(high, image->values[i]);
  }
  if (low < colours->low || high > colours->high) {
    char caption[96];
    snprintf(caption, sizeof caption, "values %.4g to %.4g; the colour bar is clipped", low, high);
    draw_caption(canvas, frame, map->caption[0] != '\0', caption);
  }
}

static struct scale scale_of(const struct map_axis *axis) {
  return (struct scale){axis->start, axis->start + axis->length, false};
}

void draw_map(cairo_t *canvas, const struct sheet *sheet, const struct map *map,
              struct frame room) {
  static uint32_t pixels[MOST_PIXELS * MOST_PIXELS];
  const struct image *image = &map->image;
  const int count = map->is_of_dots ? map->dots.count : map->sides[0] * map->sides[1];
  const bool diverges = map->kind != MAP_STD && map->kind != MAP_COUNTS;
  const unsigned *stops = diverges ? diverging : sequential;
  struct frame bar = {room.left + room.width + 10, room.top, 14, room.height,
                      .y = range_of(image, count, diverges, map->kind == MAP_RESIDUAL)};
  for (int i = 0; i < count; i++) {
    pixels[i] = isnan(image->values[i])
                    ? UNOBSERVED
                    : colour_at(stops, (image->values[i] - bar.y.low) / (bar.y.high - bar.y.low));
  }
  const double aspect = sheet->axes[0].length / sheet->axes[1].length;
  room.width *= fmin(fmax(1 / aspect, 0.6), 1);
  room.height *= fmin(fmax(aspect, 0.4), 1);
  bar.height = room.height;
  room.x = scale_of(&sheet->axes[1]);
  room.y = scale_of(&sheet->axes[0]);
  if (map->is_of_dots) {
    paint(canvas, &room, &(uint32_t){UNOBSERVED}, 1, 1);
    draw_coloured_dots(canvas, &room, &map->dots, pixels);
  } else {
    paint(canvas, &room, pixels, map->sides[0], map->sides[1]);
    draw_marks(canvas, &room, &map->dots);
  }
  const bool starts_row = (map - sheet->maps) % MAPS_IN_ROW == 0;
  draw_frame(canvas, &room, map->title, sheet->axes[1].label,
             starts_row ? sheet->axes[0].label : "");
  draw_captions(canvas, &room, map, count, &bar.y);

  for (int i = 0; i < MOST_PIXELS; i++) {
    pixels[i] = colour_at(stops, (i + 0.5) / MOST_PIXELS);
  }
  paint(canvas, &bar, pixels, MOST_PIXELS, 1);
  draw_bar_frame(canvas, &bar);
}
