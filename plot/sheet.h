/* What --plot draws. The drawing is a module, so that other runs need not load cairo. */
#ifndef PLOT_SHEET_H
#define PLOT_SHEET_H

#include <reconstruct.h>
#include <stdbool.h>

enum { MOST_PIXELS = 400, MOST_POINTS = 512, MOST_DOTS = 2000 };

/* Row by row. NaN is an unobserved cell. */
struct image {
  double values[MOST_PIXELS * MOST_PIXELS];
};

struct dots {
  int count;
  struct dot {
    float share[2]; /* of the map's height and width */
  } each[MOST_DOTS];
};

enum map_kind { MAP_DATA, MAP_COUNTS, MAP_RESIDUAL, MAP_FIELD, MAP_STD };

struct map {
  enum map_kind kind;
  char title[64], caption[64];
  bool is_computed; /* only an uncertainty may not be */
  bool is_of_dots;  /* the image then holds a value for each; else they are marked over it */
  int sides[2];     /* of the image: rows, then columns */
  struct image image;
  struct dots dots;
};

/* With NULL `y` it is left out. */
struct curve {
  int count;
  const double *x, *y, *error;
};

struct spectra {
  struct curve prior, estimate, truth, predicted, result, correlation, expected_correlation;
};

enum { MOST_TRACES = 6, MOST_CHAINS_SHOWN = 4 };

struct chain_trace {
  char name[32];
  struct curve of_chain[MOST_CHAINS_SHOWN];
};

struct sheet {
  char title[512], subtitle[256];
  struct map_axis {
    char label[64];
    double start, length;
  } axes[2]; /* upwards, then to the right */
  int map_count, fields;
  const struct map *maps;
  struct spectra spectra[REC_MOST_FIELDS];
  struct curve estimated_error, relative_gap;
  double tolerance;
  int trace_count;
  struct chain_trace traces[MOST_TRACES];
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
