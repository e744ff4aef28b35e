/* What --plot draws. The drawing is a module, so that other runs need not load cairo. */
#ifndef PLOT_SHEET_H
#define PLOT_SHEET_H

#include <reconstruct.h>
#include <stdbool.h>

enum { MOST_PIXELS = 400, MOST_POINTS = 512 };

/* Row by row. NaN is an unobserved cell. */
struct image {
  double values[MOST_PIXELS * MOST_PIXELS];
};

enum map_kind { MAP_DATA, MAP_COUNTS, MAP_RESIDUAL, MAP_FIELD, MAP_STD };

struct map {
  enum map_kind kind;
  char title[64];
  bool is_computed; /* only an uncertainty may not be */
  struct image image;
};

/* With NULL `y` it is left out. */
struct curve {
  int count;
  const double *x, *y, *error;
};

struct spectra {
  struct curve prior, estimate, truth, predicted, result, correlation;
};

struct sheet {
  char title[512], subtitle[256];
  int sides[2], axes[2]; /* of the images: rows, then columns */
  double lengths[2];
  int map_count, fields;
  const struct map *maps;
  struct spectra spectra[REC_MOST_FIELDS];
  struct curve estimated_error, relative_gap;
  double tolerance;
};

/* Rows of maps lie over rows of graphs. */
enum {
  SHEET_WIDTH = 1760,
  HEADING_HEIGHT = 72,
  ROW_HEIGHT = 414,
  MAPS_IN_ROW = 4,
  GRAPHS_IN_ROW = 3
};

/* Each field's spectra and correlation, and the convergence. */
static inline int most_graphs(int fields) { return 2 * fields + 1; }

static inline int rows_for(int panels, int in_row) { return (panels + in_row - 1) / in_row; }

static inline int sheet_height(int maps, int graphs) {
  return HEADING_HEIGHT +
         ROW_HEIGHT * (rows_for(maps, MAPS_IN_ROW) + rows_for(graphs, GRAPHS_IN_ROW));
}

/* The module's export. Returns NULL, or why it failed. */
const char *reconstruct_plot(const struct sheet *sheet, const char *path);

#endif
