#include "setup/grid_choice.h"

#include <stdlib.h>

/* For a map and for a cube. Measurements get this many cells each, so that interpolation loses
 * little of what they show. Past the second number that falls to one each, and the third is the
 * least. Shear is so noisy that several galaxies can share a cell. All are empirical. */
static const double cells_for_a_point[] = {16, 8};
static const double ample_cells[] = {0x1p18, 0x1p20};
static const double least_cells[] = {0x1p14, 0x1p15};
static const double galaxies_in_a_cell = 8;
static const double least_cells_for_counts = 0x1p10;

/* Points that fill less of their box than this get no finer cells for it. */
static const double least_filled_share = 0.25;

enum { MARGIN_CELLS = 1 };

static double wanted_cells(const struct survey *survey, int ndim) {
  const struct request *set = survey->longest;
  const double rows = (double)survey->rows;
  const double per_filled = 1 / fmax(survey->filled_share, least_filled_share);
  if (has_table(&set->problem, TABLE_CATALOGUE)) {
    return fmax(rows * per_filled, least_cells_for_counts);
  }
  const double cells = set->options.response == RESPONSE_SHEAR
                           ? rows * per_filled / galaxies_in_a_cell
                           : fmin(cells_for_a_point[ndim - 2] * rows * per_filled,
                                  fmax(ample_cells[ndim - 2], rows));
  return fmax(cells, least_cells[ndim - 2]);
}

/* Of what the grid must cover along an axis. */
static double length_along(const struct survey *survey, const struct grid_choice *grid, int axis) {
  const double low = isnan(grid->origin[0]) ? survey->low[axis] : grid->origin[axis];
  return grid->box[0] != 0 ? grid->box[axis] : fmax(survey->high[axis] - low, 0);
}

/* To this many significant digits, so that the flags that repeat a choice are short. */
static double rounded(double value, int digits) {
  struct phrase text = {""};
  append(text.text, sizeof text.text, "%.*e", (int)greatest(digits, 1) - 1, value);
  return strtod(text.text, NULL);
}

double cell_for_points(const struct request *request, const struct survey *survey,
                       const struct grid_choice *given) {
  static const double finer = 1.02;
  const double wanted = wanted_cells(survey, given->ndim);
  double cell = 0;
  for (int axis = 0; axis < given->ndim; axis++) {
    cell = fmax(cell, length_along(survey, given, axis));
  }
  for (double cells = 1; cell > 0 && cells < wanted;) {
    cell /= finer;
    cells = 1;
    for (int axis = 0; axis < given->ndim; axis++) {
      cells *= length_along(survey, given, axis) / cell + 2 * MARGIN_CELLS;
    }
  }
  const struct spectrum *spectrum = spectrum_of_field(&request->problem, 0);
  if (request->has_own_power && spectrum->is_table && !request->options.extrapolate) {
    const double last_k = exp(spectrum->nodes[spectrum->rows - 1].log_k);
    static const double for_rounding = 1.06;
    cell = fmax(cell, for_rounding * M_PI * sqrt(given->ndim) / last_k);
  }
  return cell;
}

static void choose_shape(const struct survey *survey, double cell, struct grid_choice *grid) {
  static const double longest_side = 0x1p40; /* which grid_init refuses */
  const bool has_box = grid->box[0] != 0;
  for (int axis = 0; axis < grid->ndim; axis++) {
    const double cells = fmin(length_along(survey, grid, axis) / cell, longest_side);
    int64_t side =
        has_box ? greatest((int64_t)cells, 2) : (int64_t)ceil(cells) + 2 * (int64_t)MARGIN_CELLS;
    while (has_box && !is_quick_side(side) && side > 2) {
      side--;
    }
    grid->shape[axis] = side;
  }
}

/* The smallest square cell with which the shape covers the points. */
static double cell_for_shape(const struct survey *survey, const struct grid_choice *grid) {
  static const double for_rounding = 1.006;
  double cell = 0;
  for (int axis = 0; axis < grid->ndim; axis++) {
    const double cells = fmax((double)grid->shape[axis] - 2 * MARGIN_CELLS, 0.5);
    cell = fmax(cell, length_along(survey, grid, axis) / cells);
  }
  return rounded(for_rounding * cell, 3);
}

/* 0 if a box that was given holds the points from there, as a simulation's does. */
static void choose_origin(const struct survey *survey, bool was_given, struct grid_choice *grid) {
  bool holds_from_zero = was_given;
  for (int axis = 0; axis < grid->ndim; axis++) {
    holds_from_zero &= survey->low[axis] >= 0 && survey->high[axis] <= grid->box[axis];
  }
  for (int axis = 0; axis < grid->ndim; axis++) {
    const double cell = grid->box[axis] / (double)grid->shape[axis];
    const double slack = grid->box[axis] - (survey->high[axis] - survey->low[axis]);
    const double origin = survey->low[axis] - slack / 2;
    const double leeway = slack >= 0 ? fmin(slack, cell) / 4 : cell;
    int digits = 1;
    while (digits < 17 && fabs(rounded(origin, digits) - origin) > leeway) {
      digits++;
    }
    grid->origin[axis] = holds_from_zero ? 0 : rounded(origin, digits);
  }
}

rec_status complete_grid(const struct survey *survey, double cell, struct grid_choice *grid) {
  const bool has_box = grid->box[0] != 0;
  cell = grid->shape[0] != 0 ? cell_for_shape(survey, grid) : rounded(cell, 2);
  if (!(cell > 0)) {
    return BAD_INPUT(
        "the points all lie in one place, or short of the origin, so they give the grid "
        "no size; check the columns, or give --box");
  }
  if (grid->shape[0] == 0) {
    choose_shape(survey, cell, grid);
  }
  for (int axis = 0; axis < grid->ndim && !has_box; axis++) {
    grid->box[axis] = rounded(cell * (double)grid->shape[axis], 14);
  }
  if (isnan(grid->origin[0])) {
    choose_origin(survey, has_box, grid);
  }
  return REC_OK;
}
