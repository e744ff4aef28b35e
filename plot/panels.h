#ifndef PLOT_PANELS_H
#define PLOT_PANELS_H

#include "plot/axes.h"
#include "plot/sheet.h"

#include <stdint.h>

/* One of the sheet's maps, within `room`, and its colour bar to the right. */
void draw_map(cairo_t *canvas, const struct sheet *sheet, const struct map *map, struct frame room);

void draw_coloured_dots(cairo_t *canvas, const struct frame *frame, const struct dots *dots,
                        const uint32_t *colours);

/* Small and dark, over a map. */
void draw_marks(cairo_t *canvas, const struct frame *frame, const struct dots *dots);

enum style { SOLID, DASHED, DOTS };

struct line {
  const char *label;
  struct curve curve;
  unsigned colour;
  enum style style;
};

/* Scales whose ends are equal are fitted to the lines. A caption counts what lies off them. */
void draw_graph(cairo_t *canvas, struct frame frame, const struct line *lines, int count,
                const char *const labels[3]);

#endif
