#include "model/edges.h"

/* A jump is this many times the steps beside it in its mean square, and this many errors. */
static const double least_jump = 1.5;
static const double least_significance = 4;

/* It has faded once it is under this. */
static const double faded_jump = 2;

/* Fewer lines, or independent groups of them, decide nothing. Wider ends are too few. */
enum { LEAST_LINES = 12, LEAST_GROUPS = 6, WIDEST_TESTED_BIN = 4 };

void edges_begin(struct edges *edges, const struct grid *grid, int64_t depth) {
  const int64_t lines_along = grid->ndim == 2 ? MOST_LINES : (int64_t)sqrt(MOST_LINES);
  edges->ndim = grid->ndim;
  for (int axis = 0; axis < grid->ndim; axis++) {
    edges->depth[axis] = least(depth, grid->inner[axis] / 2);
    edges->spacing[axis] = divide_up(grid->inner[axis], lines_along);
  }
  memset(edges->lines, 0, (size_t)edges_bytes(grid->ndim));
}

/* The number of the line along an axis that passes through a cell, or -1. */
static int64_t line_through(const struct edges *edges, const struct grid *grid, int axis,
                            const int64_t *index) {
  int64_t line = 0;
  for (int other = 0; other < grid->ndim; other++) {
    if (other != axis) {
      const int64_t spacing = edges->spacing[other];
      if (index[other] % spacing != 0) {
        return -1;
      }
      line = line * divide_up(grid->inner[other], spacing) + index[other] / spacing;
    }
  }
  return line;
}

static int64_t depth_of(const struct grid *grid, int axis, int64_t index) {
  return least(index, grid->inner[axis] - 1 - index);
}

static void add_cell(struct line_end *ends, const struct grid *grid, int axis, int64_t index,
                     const struct intake *intake, const struct given_cells *cells, int64_t at) {
  const double datum = cells->data[at];
  if (isfinite(datum) &&
      admit(intake, datum, cells->noise[at], cells->mask[at]).verdict == CELL_OBSERVED) {
    const int64_t depth = depth_of(grid, axis, index);
    const int bin = depth == 0 ? 0 : ilogb((double)depth) + 1;
    struct line_end *end = &ends[depth != index];
    end->sum[bin] += intake->noise_kind == NOISE_EXPOSURE ? datum / cells->noise[at] : datum;
    end->cells[bin]++;
  }
}

void edges_add(struct edges *edges, const struct grid *grid, const struct block *block,
               const struct intake *intake, const struct given_cells *cells) {
  const int last = grid->ndim - 1;
  for (int64_t row = 0; row < block_rows(grid, block); row++) {
    int64_t index[3];
    block_row_start(grid, block, row, index);
    const int64_t first = index[last];
    const int64_t end = first + inner_length(grid, index, block->count[last]);
    const int64_t origin = row * block->count[last] - first;
    const int64_t own_line = line_through(edges, grid, last, index);
    for (int64_t x = first; x < end && own_line >= 0; x++) {
      if (depth_of(grid, last, x) < edges->depth[last]) {
        add_cell(edges->lines[last][own_line], grid, last, x, intake, cells, origin + x);
      }
    }
    for (int axis = 0; axis < last; axis++) {
      index[last] = 0;
      const int64_t line = line_through(edges, grid, axis, index);
      if (line < 0 || depth_of(grid, axis, index[axis]) >= edges->depth[axis]) {
        continue;
      }
      const int64_t spacing = edges->spacing[last];
      for (int64_t x = round_up(first, spacing); x < end; x += spacing) {
        add_cell(edges->lines[axis][line + x / spacing], grid, axis, index[axis], intake, cells,
                 origin + x);
      }
    }
  }
}

/* Of the bins up to this one; NaN if they hold no data. */
static double mean_of(const struct line_end *end, int first_bin, int last_bin) {
  double sum = 0;
  double cells = 0;
  for (int bin = first_bin; bin <= last_bin; bin++) {
    sum += end->sum[bin];
    cells += end->cells[bin];
  }
  return cells > 0 ? sum / cells : NAN;
}

/* A line's contrast is (J - I) / (J + I), for its squared jump J and a squared step I beside it. In
 * periodic data the two are alike, so its mean is 0. Nearby lines are grouped, since they agree. */
struct comparison {
  double lines, jumps, steps;
  double groups, contrasts, squared_contrasts;
};

static double compare_line(const struct line_end *ends, int bin, struct comparison *comparison) {
  const double outer[] = {mean_of(&ends[0], 0, bin), mean_of(&ends[1], 0, bin)};
  const double jump = pow(outer[0] - outer[1], 2);
  double contrast = 0;
  for (int side = 0; side < 2; side++) {
    const double step = pow(outer[side] - mean_of(&ends[side], bin + 1, bin + 1), 2);
    if (!isnan(jump + step)) {
      comparison->lines += 0.5;
      comparison->jumps += jump;
      comparison->steps += step;
      contrast += jump != step ? (jump - step) / (jump + step) : 0;
    }
  }
  return contrast;
}

/* For ends of 2^bin cells. */
static struct comparison compare(const struct edges *edges, int axis, int bin) {
  const int64_t spacing = edges->spacing[edges->ndim - 1 - (axis == edges->ndim - 1)];
  const int64_t group = divide_up((2 << bin) - 1, spacing);
  struct comparison comparison = {0};
  for (int64_t first = 0; first < MOST_LINES; first += group) {
    double contrast = 0;
    for (int64_t line = first; line < least(first + group, MOST_LINES); line++) {
      contrast += compare_line(edges->lines[axis][line], bin, &comparison);
    }
    comparison.groups += contrast != 0;
    comparison.contrasts += contrast;
    comparison.squared_contrasts += contrast * contrast;
  }
  return comparison;
}

/* Student's t test of the groups' mean. */
static bool shows_jump(const struct comparison *comparison) {
  const double groups = comparison->groups;
  if (groups < LEAST_GROUPS || !(comparison->jumps > least_jump * comparison->steps)) {
    return false;
  }
  const double mean = comparison->contrasts / groups;
  const double variance = fmax(comparison->squared_contrasts / groups - mean * mean, 0);
  return mean > least_significance * sqrt(variance / (groups - 1));
}

struct edge_jump edges_judge(const struct edges *edges, int axis) {
  struct edge_jump jump = {PERIODICITY_UNKNOWN, 1, 0};
  for (int bin = 0; 2 << bin <= edges->depth[axis] && jump.correlation_length == 0; bin++) {
    const struct comparison comparison = compare(edges, axis, bin);
    if (jump.periodicity != NOT_PERIODIC && bin <= WIDEST_TESTED_BIN) {
      if (shows_jump(&comparison)) {
        jump.periodicity = NOT_PERIODIC;
        jump.ratio = comparison.steps > 0 ? sqrt(comparison.jumps / comparison.steps) : INFINITY;
      } else if (comparison.lines >= LEAST_LINES) {
        jump.periodicity = PERIODIC;
      }
    } else if (jump.periodicity == NOT_PERIODIC &&
               comparison.jumps < faded_jump * comparison.steps) {
      jump.correlation_length = 1 << bin;
    }
  }
  return jump;
}
