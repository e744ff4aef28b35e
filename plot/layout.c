/* The layout: a row of maps over a row of graphs. */
#include "plot/panels.h"

#include <stddef.h>

enum {
  WIDTH = 1760,
  HEIGHT = 900,
  MARGIN = 84,
  MAP = 300,
  MAP_PITCH = 424,
  MAP_TOP = 116,
  GRAPH_TOP = 530,
  GRAPH_HEIGHT = 300
};
enum { BLUE = 0x1f5fb4, ORANGE = 0xe07b1a, GREEN = 0x2a9150, GREY = 0x707070, BLACK = 0x202020 };

static void draw_maps(cairo_t *canvas, const struct sheet *sheet) {
  const char *const titles[] = {"Data (grey: not observed)", "Result", "Residual, in sigma",
                                sheet->std_title};
  for (int i = 0; i < IMAGE_COUNT; i++) {
    const struct frame room = {MARGIN + i * MAP_PITCH, MAP_TOP, MAP, .height = MAP};
    if (i != IMAGE_STD || sheet->has_std) {
      draw_map(canvas, sheet, i, room, titles[i]);
    } else {
      draw_text(canvas, room.left, room.top - 16, 0, 16, "Uncertainty");
      draw_text(canvas, room.left, room.top + MAP / 2.0, 0, 14, "Not computed: add --samples 20");
    }
  }
}

static bool has_negative(const struct curve *curve) {
  for (int i = 0; i < curve->count; i++) {
    if (curve->y[i] < 0) {
      return true;
    }
  }
  return false;
}

static void draw_graphs(cairo_t *canvas, const struct sheet *sheet) {
  const struct line spectra[] = {{"prior", sheet->prior, BLACK, SOLID},
                                 {"prior, estimated from the data", sheet->estimate, BLACK, DOTS},
                                 {"truth", sheet->truth, GREEN, SOLID},
                                 {"result", sheet->result, BLUE, DOTS},
                                 {"predicted for the result", sheet->predicted, ORANGE, DASHED}};
  const int thirds = sheet->correlation.y ? 3 : 2;
  const double pitch = (WIDTH - 30.0) / thirds;
  struct frame frame = {MARGIN,       GRAPH_TOP,        pitch - 100,
                        GRAPH_HEIGHT, {.is_log = true}, {.is_log = true}};
  draw_graph(canvas, frame, spectra, 5, (const char *[]){"Power spectra", "k", "P(k)"});
  if (sheet->correlation.y) {
    frame.left += pitch;
    frame.y = (struct scale){has_negative(&sheet->correlation) ? -1.05 : 0, 1.05, false};
    draw_graph(canvas, frame, &(struct line){NULL, sheet->correlation, BLUE, SOLID}, 1,
               (const char *[]){"Correlation of the result with the truth", "k", "r(k)"});
  }
  const struct curve *errors = &sheet->estimated_error;
  const double ends[] = {0, errors->count > 0 ? errors->x[errors->count - 1] : 1};
  const struct line convergence[] = {
      {"estimated error of the field", *errors, BLUE, errors->count > 1 ? SOLID : DOTS},
      {"gap / chi2", sheet->relative_gap, ORANGE, SOLID},
      {"tolerance",
       {2, ends, (const double[]){sheet->tolerance, sheet->tolerance}, NULL},
       GREY,
       DASHED}};
  frame.left += pitch;
  frame.x.is_log = false;
  frame.y = (struct scale){.is_log = true};
  draw_graph(canvas, frame, convergence, 3,
             (const char *[]){"Error estimates during the solve", "iteration", ""});
}

const char *reconstruct_plot(const struct sheet *sheet, const char *path) {
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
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
