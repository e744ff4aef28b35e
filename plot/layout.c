/* The layout: rows of maps over rows of graphs. */
#include "plot/panels.h"

#include <math.h>
#include <stddef.h>
#include <stdio.h>

enum { MARGIN = 84, PANEL_HEIGHT = 300, MAP_PITCH = 424, FIRST_TOP = 116 };
enum { BLUE = 0x1f5fb4, ORANGE = 0xe07b1a, GREEN = 0x2a9150, GREY = 0x707070, BLACK = 0x202020 };

static void draw_maps(cairo_t *canvas, const struct sheet *sheet) {
  for (int i = 0; i < sheet->map_count; i++) {
    const struct map *map = &sheet->maps[i];
    const int row = i / MAPS_IN_ROW;
    const struct frame room = {MARGIN + i % MAPS_IN_ROW * MAP_PITCH, FIRST_TOP + row * ROW_HEIGHT,
                               PANEL_HEIGHT, .height = PANEL_HEIGHT};
    if (map->is_computed) {
      draw_map(canvas, sheet, map, room);
    } else {
      draw_text(canvas, room.left, room.top - 16, 0, 16, map->title);
      draw_text(canvas, room.left, room.top + room.height / 2, 0, 14,
                "Not computed: add --samples 20");
    }
  }
}

static bool has_correlation(const struct spectra *spectra) {
  return spectra->correlation.y || spectra->expected_correlation.y;
}

static int count_graphs(const struct sheet *sheet) {
  int count = sheet->fields + 1 + sheet->trace_count;
  for (int i = 0; i < sheet->fields; i++) {
    count += has_correlation(&sheet->spectra[i]);
  }
  return count;
}

/* With a logarithmic scale along each axis. */
static struct frame frame_of_graph(const struct sheet *sheet, int number) {
  const int in_row = count_graphs(sheet) < GRAPHS_IN_ROW ? count_graphs(sheet) : GRAPHS_IN_ROW;
  const int row = rows_for(sheet->map_count, MAPS_IN_ROW) + number / in_row;
  const double pitch = (SHEET_WIDTH - 30.0) / in_row;
  return (struct frame){MARGIN + number % in_row * pitch,
                        FIRST_TOP + row * ROW_HEIGHT,
                        pitch - 100,
                        PANEL_HEIGHT,
                        {.is_log = true},
                        {.is_log = true}};
}

struct title {
  char text[64];
};

static struct title title_for_field(const struct sheet *sheet, int field, const char *title) {
  struct title whole;
  snprintf(whole.text, sizeof whole.text, sheet->fields > 1 ? "%s: field %d" : "%s", title,
           field + 1);
  return whole;
}

static bool has_negative(const struct curve *curve) {
  for (int i = 0; i < curve->count; i++) {
    if (curve->y[i] < 0) {
      return true;
    }
  }
  return false;
}

static void draw_spectra(cairo_t *canvas, const struct sheet *sheet, int field,
                         struct frame frame) {
  const struct spectra *own = &sheet->spectra[field];
  const struct line lines[] = {{"prior", own->prior, BLACK, SOLID},
                               {"prior, estimated from the data", own->estimate, BLACK, DOTS},
                               {"truth", own->truth, GREEN, SOLID},
                               {"result", own->result, BLUE, DOTS},
                               {"predicted for the result", own->predicted, ORANGE, DASHED}};
  const struct title title = title_for_field(sheet, field, "Power spectra");
  draw_graph(canvas, frame, lines, 5, (const char *[]){title.text, "k", "P(k)"});
}

static void draw_correlation(cairo_t *canvas, const struct sheet *sheet, int field,
                             struct frame frame) {
  const struct curve *correlation = &sheet->spectra[field].correlation;
  const struct title title =
      title_for_field(sheet, field, "Correlation of the result with the truth");
  frame.y = (struct scale){has_negative(correlation) ? -1.05 : 0, 1.05, false};
  const struct curve *expected = &sheet->spectra[field].expected_correlation;
  const struct line lines[] = {{expected->y ? "measured" : NULL, *correlation, BLUE, SOLID},
                               {"expected", *expected, ORANGE, DASHED}};
  draw_graph(canvas, frame, lines, 2, (const char *[]){title.text, "k", "r(k)"});
}

static void draw_convergence(cairo_t *canvas, const struct sheet *sheet, struct frame frame) {
  const struct curve *errors = &sheet->estimated_error;
  const double ends[] = {0, errors->count > 0 ? errors->x[errors->count - 1] : 1};
  const struct line convergence[] = {
      {"estimated error of the field", *errors, BLUE, errors->count > 1 ? SOLID : DOTS},
      {"gap / chi2", sheet->relative_gap, ORANGE, SOLID},
      {"tolerance",
       {2, ends, (const double[]){sheet->tolerance, sheet->tolerance}, NULL},
       GREY,
       DASHED}};
  frame.x.is_log = false;
  draw_graph(canvas, frame, convergence, 3,
             (const char *[]){"Error estimates during the solve", "iteration", ""});
}

static struct scale range_of_trace(const struct chain_trace *trace) {
  struct scale range = {INFINITY, -INFINITY, false};
  for (const struct curve *own = trace->of_chain; own < trace->of_chain + MOST_CHAINS_SHOWN;
       own++) {
    for (int i = 0; i < own->count; i++) {
      range.low = fmin(range.low, own->y[i]);
      range.high = fmax(range.high, own->y[i]);
    }
  }
  const double margin = range.high > range.low ? (range.high - range.low) / 20 : 1;
  return (struct scale){range.low - margin, range.high + margin, false};
}

static void draw_trace(cairo_t *canvas, const struct chain_trace *trace, struct frame frame) {
  const struct line lines[MOST_CHAINS_SHOWN] = {{NULL, trace->of_chain[0], BLUE, SOLID},
                                                {NULL, trace->of_chain[1], ORANGE, SOLID},
                                                {NULL, trace->of_chain[2], GREEN, SOLID},
                                                {NULL, trace->of_chain[3], GREY, SOLID}};
  struct title title;
  snprintf(title.text, sizeof title.text, "Trace of %s, by chain", trace->name);
  frame.x.is_log = false;
  frame.y = range_of_trace(trace);
  draw_graph(canvas, frame, lines, MOST_CHAINS_SHOWN, (const char *[]){title.text, "draw", ""});
}

static void draw_graphs(cairo_t *canvas, const struct sheet *sheet) {
  int number = 0;
  for (int field = 0; field < sheet->fields; field++) {
    draw_spectra(canvas, sheet, field, frame_of_graph(sheet, number++));
  }
  for (int field = 0; field < sheet->fields; field++) {
    if (has_correlation(&sheet->spectra[field])) {
      draw_correlation(canvas, sheet, field, frame_of_graph(sheet, number++));
    }
  }
  draw_convergence(canvas, sheet, frame_of_graph(sheet, number++));
  for (int i = 0; i < sheet->trace_count; i++) {
    draw_trace(canvas, &sheet->traces[i], frame_of_graph(sheet, number++));
  }
}

const char *reconstruct_plot(const struct sheet *sheet, const char *path) {
  cairo_surface_t *surface = cairo_image_surface_create(
      CAIRO_FORMAT_RGB24, SHEET_WIDTH, sheet_height(sheet->map_count, count_graphs(sheet)));
  cairo_t *canvas = cairo_create(surface);
  set_colour(canvas, 0xffffff);
  cairo_paint(canvas);
  cairo_select_font_face(canvas, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
  draw_maps(canvas, sheet);
  draw_graphs(canvas, sheet);
  draw_text(canvas, MARGIN, 54, 0, 15, sheet->subtitle);
  cairo_status_t status = cairo_status(canvas);
  /* Last, since a name that is not UTF-8 makes cairo draw nothing more. */
  draw_text(canvas, MARGIN, 26, 0, 20, sheet->title);
  status = status ? status : cairo_surface_write_to_png(surface, path);
  cairo_destroy(canvas);
  cairo_surface_destroy(surface);
  return status ? cairo_status_to_string(status) : NULL;
}
