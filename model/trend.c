#include "model/trend.h"

#include <math.h>

struct terms {
  int count;
  int powers[MOST_TERMS][3]; /* along the user's axes */
};

static struct terms list_terms(int degree, const struct grid *grid) {
  struct terms terms = {0};
  const int choices = degree + 1;
  for (int code = 1; code < choices * choices * choices; code++) {
    const int powers[3] = {code % choices, code / choices % choices, code / choices / choices};
    bool is_term = powers[0] + powers[1] + powers[2] <= degree;
    for (int axis = 0; axis < 3; axis++) {
      is_term = is_term && powers[axis] < (axis < grid->ndim ? grid->inner[axis] : 1);
    }
    if (is_term) {
      memcpy(terms.powers[terms.count++], powers, sizeof powers);
    }
  }
  return terms;
}

int trend_terms(int degree, const struct grid *grid) { return list_terms(degree, grid).count; }

static const double no_shift[3];

static double position_along(const struct grid *grid, const double *shift, int axis,
                             int64_t index) {
  return (2 * ((double)index + shift[axis]) + 1) / (double)grid->inner[axis] - 1;
}

/* The factor of a term that stays the same along a row. */
static double across_row(const struct grid *grid, const double *shift, const int *powers,
                         const int64_t *index) {
  double factor = 1;
  for (int axis = 0; axis + 1 < grid->ndim; axis++) {
    factor *= pow(position_along(grid, shift, axis, index[axis]), powers[axis]);
  }
  return factor;
}

void trend_add(const struct trend *trend, const struct grid *grid, const struct block *block,
               double factor, double *values) {
  const struct terms terms = list_terms(trend->degree, grid);
  const int last = grid->ndim - 1;
  for (int64_t row = 0; terms.count > 0 && row < block_rows(grid, block); row++) {
    int64_t index[3];
    block_row_start(grid, block, row, index);
    double along[HIGHEST_DEGREE + 1] = {0};
    for (int i = 0; i < terms.count; i++) {
      along[terms.powers[i][last]] +=
          factor * trend->coefficients[i] * across_row(grid, trend->shift, terms.powers[i], index);
    }
    double *cells = values + row * block->count[last];
    const int64_t length = inner_length(grid, index, block->count[last]);
    for (int64_t j = 0; j < length; j++) {
      const double x = position_along(grid, trend->shift, last, index[last] + j);
      cells[j] += along[0] + x * (along[1] + x * (along[2] + x * along[3]));
    }
  }
}

void trend_add_to_vector(const struct trend *trend, struct workspace *workspace, double factor,
                         const struct vector *vector) {
  double *values = workspace->blocks[0];
  for (struct block block = {0}; trend->degree > 0 && grid_next_block(&workspace->grid, &block);) {
    (void)engine_read(&workspace->engine, vector, block.offset, block.cells, values);
    trend_add(trend, &workspace->grid, &block, factor, values);
    engine_write(&workspace->engine, vector, block.offset, block.cells, values);
  }
}

static void project_block(const struct terms *terms, const struct grid *grid,
                          const struct block *block, const double *values, double *products) {
  const int last = grid->ndim - 1;
  for (int64_t row = 0; row < block_rows(grid, block); row++) {
    int64_t index[3];
    block_row_start(grid, block, row, index);
    const double *cells = values + row * block->count[last];
    const int64_t length = inner_length(grid, index, block->count[last]);
    double moments[HIGHEST_DEGREE + 1] = {0};
    for (int64_t j = 0; j < length; j++) {
      const double x = position_along(grid, no_shift, last, index[last] + j);
      double moment = cells[j];
      for (int power = 0; power <= HIGHEST_DEGREE; power++) {
        moments[power] += moment;
        moment *= x;
      }
    }
    for (int i = 0; i < terms->count; i++) {
      products[i] +=
          moments[terms->powers[i][last]] * across_row(grid, no_shift, terms->powers[i], index);
    }
  }
}

void trend_project(int degree, struct workspace *workspace, const struct vector *vector,
                   double *products) {
  const struct terms terms = list_terms(degree, &workspace->grid);
  memset(products, 0, sizeof(double) * (size_t)terms.count);
  for (struct block block = {0}; grid_next_block(&workspace->grid, &block);) {
    (void)engine_read(&workspace->engine, vector, block.offset, block.cells, workspace->blocks[0]);
    project_block(&terms, &workspace->grid, &block, workspace->blocks[0], products);
  }
  engine_reduce(&workspace->engine, products, terms.count, terms.count);
}
