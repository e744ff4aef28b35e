/* Each direction of the transform on its own against a plain DFT, in every build of the kernels. A
 * filter would not show a fault that the way back undoes, such as the wrong sign. */
#include "engine/vector_algebra.h"
#include "engine/workspace.h"
#include "tests/support.h"

#include <float.h>

struct signal {
  struct grid grid;
  double *cells, *modes; /* the second as the CPU keeps them */
};

/* Half of the last axis, slowest; the first axis fastest; and scaled to keep the sum of squares. */
static double *half_spectrum(const struct grid *grid, const double complex *dft) {
  const int64_t *n = grid->n;
  const int64_t count = (n[2] / 2 + 1) * n[1] * n[0];
  double *parts = new_doubles(2 * count);
  for (int64_t i = 0; i < count; i++) {
    const int64_t last = i / (n[0] * n[1]);
    const double copies = last == 0 || 2 * last == n[2] ? 1 : 2;
    const double complex mode =
        dft[(i % n[0] * n[1] + i / n[0] % n[1]) * n[2] + last] * sqrt(copies / (double)grid->cells);
    parts[2 * i] = creal(mode);
    parts[2 * i + 1] = cimag(mode);
  }
  return parts;
}

static void assert_holds_values(struct workspace *workspace, const struct vector *vector,
                                const double *expected) {
  const double epsilon = vector->element_bytes == sizeof(float) ? FLT_EPSILON : DBL_EPSILON;
  double *values = new_doubles(vector->length);
  assert_ok(engine_read(&workspace->engine, vector, 0, vector->length, values));
  assert_below(relative_error(values, expected, vector->length), 8 * epsilon);
  free(values);
}

static void check_build(const struct signal *signal, struct engine_settings settings) {
  struct workspace workspace;
  workspace_begin(&workspace, &signal->grid, &settings);
  struct engine *engine = &workspace.engine;
  struct vector *cells = workspace_vector(&workspace, "cells", VECTOR_CELLS);
  struct vector *modes = workspace_vector(&workspace, "modes", VECTOR_MODES);
  struct vector *ones = workspace_vector(&workspace, "ones", VECTOR_TABLE);
  workspace_plan(&workspace);
  assert_ok(workspace_allocate(&workspace));
  for (int64_t i = 0; i < ones->length; i++) {
    engine_write(engine, ones, i, 1, &(double){1});
  }

  engine_write(engine, cells, 0, cells->length, signal->cells);
  vector_to_modes(engine, cells, modes);
  assert_holds_values(&workspace, modes, signal->modes);

  engine_write(engine, modes, 0, modes->length, signal->modes);
  vector_zero(engine, cells);
  vector_filter(engine, ones, modes, cells);
  assert_holds_values(&workspace, cells, signal->cells);
  workspace_release(&workspace);
}

static void check_shape(struct shape shape) {
  struct signal signal;
  assert_ok(grid_init(&signal.grid, shape.ndim, shape.n, (double[]){1, 1, 1}));
  signal.cells = new_doubles(signal.grid.cells);
  for (int64_t i = 0; i<signal.grid.cells; i += signal.grid.cells> 10000 ? 997 : 1) {
    signal.cells[i] = next_random();
  }
  double complex *dft = plain_dft(shape, signal.cells);
  signal.modes = half_spectrum(&signal.grid, dft);
  for (int build = 0; build < 2 * ((int)widest_instructions() + 1); build++) {
    check_build(&signal, (struct engine_settings){(enum precision)(build % 2),
                                                  (enum instructions)(build / 2), .threads = 1});
  }
  for (enum precision precision = PRECISION_DOUBLE; precision <= PRECISION_SINGLE; precision++) {
    check_build(&signal, (struct engine_settings){precision, widest_instructions(), .threads = 1,
                                                  .fft = FFT_FFTW});
  }
  free(dft);
  free(signal.cells);
  free(signal.modes);
}

static void check_length(int64_t length) {
  check_shape((struct shape){2, {length, 3}});
  check_shape((struct shape){2, {3, length}});
  check_shape((struct shape){3, {2, length, 3}});
  check_shape((struct shape){3, {2, 3, length}});
}

TEST(every_short_length_matches_a_plain_dft_on_each_axis) {
  for (int64_t length = 1; length <= 130; length++) {
    check_length(length);
  }
}

/* Many stages, the largest radix twice, Bluestein's convolution, and FFTW. */
TEST(long_lengths_match_a_plain_dft_on_each_axis) {
  static const int64_t lengths[] = {250, 256, 263, 343, 512, 1000, 3721, 4096, 16381, 16411};
  for (int i = 0; i < COUNT_OF(lengths); i++) {
    check_length(lengths[i]);
  }
}

TEST(a_grid_of_many_bundles_matches_a_plain_dft) {
  check_shape((struct shape){2, {70, 99}});
  check_shape((struct shape){3, {5, 37, 42}});
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_short_length_matches_a_plain_dft_on_each_axis),
      cmocka_unit_test(long_lengths_match_a_plain_dft_on_each_axis),
      cmocka_unit_test(a_grid_of_many_bundles_matches_a_plain_dft)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
