#include "plot/axes.h"

#include <math.h>
#include <stdio.h>

enum { MOST_TICKS = 12, TICK = 5, SMALL = 13, LARGE = 16 };

static double share_of(const struct scale *scale, double value) {
  return scale->is_log ? log(value / scale->low) / log(scale->high / scale->low)
                       : (value - scale->low) / (scale->high - scale->low);
}

double frame_x(const struct frame *frame, double value) {
  return frame->left + frame->width * share_of(&frame->x, value);
}

double frame_y(const struct frame *frame, double value) {
  return frame->top + frame->height * (1 - share_of(&frame->y, value));
}

void set_colour(cairo_t *canvas, unsigned rgb) {
  cairo_set_source_rgb(canvas, (rgb >> 16) / 255.0, (rgb >> 8 & 255) / 255.0, (rgb & 255) / 255.0);
}

void draw_text(cairo_t *canvas, double x, double y, double anchor, double size, const char *text) {
  cairo_text_extents_t extents;
  cairo_set_font_size(canvas, size);
  cairo_text_extents(canvas, text, &extents);
  set_colour(canvas, 0x202020);
  cairo_move_to(canvas, x - anchor * extents.x_advance, y + 0.36 * size);
  cairo_show_text(canvas, text);
  cairo_new_path(canvas);
}

/* Round values: powers of ten if the scale spans several, and else multiples of 1, 2 or 5. */
static int choose_ticks(const struct scale *scale, double *ticks) {
  const bool by_decades = scale->is_log && scale->high > 12 * scale->low;
  const double low = by_decades ? log10(scale->low) : scale->low;
  const double high = by_decades ? log10(scale->high) : scale->high;
  const double power = pow(10, floor(log10((high - low) / 6)));
  const double ratio = (high - low) / 6 / power;
  const double step = by_decades ? ceil((high - low) / 7)
                                 : power * (ratio > 5   ? 10
                                            : ratio > 2 ? 5
                                                        : 2);
  int count = 0;
  if (by_decades && high - low < 3) {
    for (int i = 3 * (int)floor(low); i < 3 * high + 3; i++) {
      ticks[count] = pow(10, floor(i / 3.0)) * (const double[]){1, 2, 5}[(i % 3 + 3) % 3];
      count += ticks[count] >= scale->low && ticks[count] <= scale->high;
    }
    return count;
  }
  for (; count < MOST_TICKS && (ceil(low / step) + count) * step <= high + 1e-9 * step; count++) {
    const double tick = (ceil(low / step) + count) * step + 0.0;
    ticks[count] = by_decades ? pow(10, tick) : tick;
  }
  return count;
}

/* Enough to tell them apart, as a small map far from 0 needs, and to spell out millions. */
static int digits_for(const struct scale *scale, const double *ticks, int count) {
  const double most = fmax(fabs(scale->low), fabs(scale->high));
  if (scale->is_log || count < 2) {
    return 5;
  }
  const double step = most < 1e7 ? fmin(ticks[1] - ticks[0], 10) : ticks[1] - ticks[0];
  return (int)fmin(fmax(ceil(log10(most / step)) + 1, 5), 15);
}

enum side { BELOW, LEFT, RIGHT };

static void draw_ticks(cairo_t *canvas, const struct frame *frame, enum side side) {
  double ticks[MOST_TICKS];
  const int count = choose_ticks(side == BELOW ? &frame->x : &frame->y, ticks);
  const int digits = digits_for(side == BELOW ? &frame->x : &frame->y, ticks, count);
  for (int i = 0; i < count; i++) {
    const double x =
        side == BELOW ? frame_x(frame, ticks[i]) : frame->left + (side == RIGHT) * frame->width;
    const double y = side == BELOW ? frame->top + frame->height : frame_y(frame, ticks[i]);
    const double outward = (side == RIGHT) - (side == LEFT);
    char label[32];
    snprintf(label, sizeof label, "%.*g", digits, ticks[i]);
    draw_text(canvas, x + outward * (TICK + 3), y + (side == BELOW) * (TICK + 10),
              (1 - outward) / 2, SMALL, label);
    cairo_move_to(canvas, x, y);
    cairo_rel_line_to(canvas, outward * TICK, (side == BELOW) * TICK);
    cairo_stroke(canvas);
  }
}

static void draw_border(cairo_t *canvas, const struct frame *frame) {
  set_colour(canvas, 0x202020);
  cairo_set_line_width(canvas, 1);
  cairo_rectangle(canvas, frame->left, frame->top, frame->width, frame->height);
  cairo_stroke(canvas);
}

void draw_frame(cairo_t *canvas, const struct frame *frame, const char *title, const char *x_label,
                const char *y_label) {
  draw_border(canvas, frame);
  draw_ticks(canvas, frame, BELOW);
  draw_ticks(canvas, frame, LEFT);
  draw_text(canvas, frame->left, frame->top - 16, 0, LARGE, title);
  draw_text(canvas, frame->left + frame->width / 2, frame->top + frame->height + 36, 0.5, SMALL,
            x_label);
  cairo_save(canvas);
  cairo_translate(canvas, frame->left - 62, frame->top + frame->height / 2);
  cairo_rotate(canvas, -M_PI / 2);
  draw_text(canvas, 0, 0, 0.5, SMALL, y_label);
  cairo_restore(canvas);
}

void draw_caption(cairo_t *canvas, const struct frame *frame, int line, const char *text) {
  draw_text(canvas, frame->left, frame->top + frame->height + 55 + 15 * line, 0, SMALL - 1, text);
}

void draw_bar_frame(cairo_t *canvas, const struct frame *frame) {
  draw_border(canvas, frame);
  draw_ticks(canvas, frame, RIGHT);
}
