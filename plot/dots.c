#include "plot/panels.h"

#include <math.h>

static void outline_dot(cairo_t *canvas, const struct frame *frame, const struct dot *dot,
                        double radius) {
  cairo_new_path(canvas);
  cairo_arc(canvas, frame->left + frame->width * dot->share[1],
            frame->top + frame->height * (1 - dot->share[0]), radius, 0, 2 * M_PI);
}

/* That at which they would cover this share of the frame, within limits. */
static double radius_for(const struct frame *frame, int count, double cover, double most) {
  return fmin(fmax(sqrt(cover * frame->width * frame->height / (M_PI * fmax(count, 1))), 1), most);
}

void draw_coloured_dots(cairo_t *canvas, const struct frame *frame, const struct dots *dots,
                        const uint32_t *colours) {
  const double radius = radius_for(frame, dots->count, 0.3, 6);
  for (int i = 0; i < dots->count; i++) {
    outline_dot(canvas, frame, &dots->each[i], radius);
    set_colour(canvas, colours[i]);
    cairo_fill(canvas);
  }
}

void draw_marks(cairo_t *canvas, const struct frame *frame, const struct dots *dots) {
  const double radius = radius_for(frame, dots->count, 0.015, 2);
  cairo_set_source_rgba(canvas, 0, 0, 0, 0.7);
  for (int i = 0; i < dots->count; i++) {
    outline_dot(canvas, frame, &dots->each[i], radius);
    cairo_fill(canvas);
  }
}
