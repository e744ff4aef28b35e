/* Text, frames and ticks. */
#ifndef PLOT_AXES_H
#define PLOT_AXES_H

#include <cairo.h>
#include <stdbool.h>

struct scale {
  double low, high;
  bool is_log;
};

struct frame {
  double left, top, width, height;
  struct scale x, y;
};

double frame_x(const struct frame *frame, double value);
double frame_y(const struct frame *frame, double value);

void set_colour(cairo_t *canvas, unsigned rgb);

/* Centred on y. `anchor` is 0 to start at x, and 1 to end there. */
void draw_text(cairo_t *canvas, double x, double y, double anchor, double size, const char *text);

/* With ticks below and on the left. */
void draw_frame(cairo_t *canvas, const struct frame *frame, const char *title, const char *x_label,
                const char *y_label);

/* A line of small print, the first or the second, under the label of the x axis. */
void draw_caption(cairo_t *canvas, const struct frame *frame, int line, const char *text);

/* With ticks on the right alone. */
void draw_bar_frame(cairo_t *canvas, const struct frame *frame);

#endif
