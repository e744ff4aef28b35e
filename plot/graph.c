#include "plot/panels.h"

#include <math.h>
#include <stdio.h>

static bool can_show(const struct scale *scale, double value) {
  return isfinite(value) && (!scale->is_log || value > 0);
}

static void fit_scale(struct scale *scale, const struct line *lines, int count, bool is_x) {
  if (scale->low != scale->high) {
    return;
  }
  double low = INFINITY;
  double high = -INFINITY;
  for (const struct line *line = lines; line < lines + count; line++) {
    for (int i = 0; line->curve.y && i < line->curve.count; i++) {
      const double value = (is_x ? line->curve.x : line->curve.y)[i];
      low = can_show(scale, value) ? fmin(low, value) : low;
      high = can_show(scale, value) ? fmax(high, value) : high;
    }
  }
  if (low > high) {
    low = high = 1;
  }
  const double margin = is_x ? 1.15 : 2;
  scale->low = scale->is_log ? fmax(low, 1e-12 * high) / margin : 0;
  scale->high = high * (scale->is_log ? margin : 1.03);
}

static void set_style(cairo_t *canvas, const struct line *line) {
  set_colour(canvas, line->colour);
  cairo_set_line_width(canvas, 2);
  cairo_set_dash(canvas, (const double[]){6, 4}, line->style == DASHED ? 2 : 0, 0);
}

static void draw_dot(cairo_t *canvas, double x, double y) {
  cairo_arc(canvas, x, y, 3.5, 0, 2 * M_PI);
  cairo_fill(canvas);
}

/* An error bar is symmetric in the logarithm, as the fit's errors are. */
static double error_factor(const struct curve *curve, int i) {
  return curve->error && !isnan(curve->error[i]) ? exp(fmin(curve->error[i] / curve->y[i], 20)) : 1;
}

static void draw_line(cairo_t *canvas, const struct frame *frame, const struct line *line) {
  const struct curve *curve = &line->curve;
  set_style(canvas, line);
  for (int i = 0; i < curve->count; i++) {
    if (!can_show(&frame->y, curve->y[i])) {
      cairo_new_sub_path(canvas);
      continue;
    }
    const double x = frame_x(frame, curve->x[i]);
    if (line->style != DOTS) {
      cairo_line_to(canvas, x, frame_y(frame, curve->y[i]));
      continue;
    }
    draw_dot(canvas, x, frame_y(frame, curve->y[i]));
    const double factor = error_factor(curve, i);
    if (factor > 1) {
      cairo_move_to(canvas, x, frame_y(frame, curve->y[i] / factor));
      cairo_line_to(canvas, x, frame_y(frame, curve->y[i] * factor));
      cairo_stroke(canvas);
    }
  }
  cairo_stroke(canvas);
}

static bool is_on_scale(const struct scale *scale, double value) {
  return value >= scale->low && value <= scale->high;
}

/* NaN is no point at all. */
static void state_omissions(cairo_t *canvas, const struct frame *frame, const struct line *lines,
                            int count) {
  int points = 0;
  int bars = 0;
  for (const struct line *line = lines; line < lines + count; line++) {
    for (int i = 0; line->curve.y && i < line->curve.count; i++) {
      const double y = line->curve.y[i];
      const double factor = error_factor(&line->curve, i);
      points += !isnan(y) && !is_on_scale(&frame->y, y);
      bars += is_on_scale(&frame->y, y) &&
              !(is_on_scale(&frame->y, y / factor) && is_on_scale(&frame->y, y * factor));
    }
  }
  char of_points[48] = "";
  char of_bars[48] = "";
  if (points > 0) {
    snprintf(of_points, sizeof of_points, "%d point%s off the scale%s", points,
             points > 1 ? "s" : "", bars > 0 ? ", and " : "");
  }
  if (bars > 0) {
    snprintf(of_bars, sizeof of_bars, "the ends of %d error bar%s", bars, bars > 1 ? "s" : "");
  }
  if (points + bars > 0) {
    char caption[128];
    snprintf(caption, sizeof caption, "not shown: %s%s", of_points, of_bars);
    draw_caption(canvas, frame, 0, caption);
  }
}

void draw_graph(cairo_t *canvas, struct frame frame, const struct line *lines, int count,
                const char *const labels[3]) {
  fit_scale(&frame.x, lines, count, true);
  fit_scale(&frame.y, lines, count, false);
  cairo_save(canvas);
  cairo_rectangle(canvas, frame.left, frame.top, frame.width, frame.height);
  cairo_clip(canvas);
  double key_y = frame.top + frame.height - 16;
  for (const struct line *line = lines + count - 1; line >= lines; line--) {
    if (line->curve.y) {
      draw_line(canvas, &frame, line);
    }
    if (line->curve.y && line->label) {
      if (line->style == DOTS) {
        draw_dot(canvas, frame.left + 24, key_y);
      } else {
        cairo_move_to(canvas, frame.left + 11, key_y);
        cairo_rel_line_to(canvas, 26, 0);
        cairo_stroke(canvas);
      }
      draw_text(canvas, frame.left + 44, key_y, 0, 13, line->label);
      key_y -= 19;
    }
  }
  cairo_restore(canvas);
  draw_frame(canvas, &frame, labels[0], labels[1], labels[2]);
  state_omissions(canvas, &frame, lines, count);
}
