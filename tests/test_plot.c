/* The words on the sheet, caught on their way to cairo. */
#include "tests/sandbox.h"

#include "base/text.h"
#include "plot/sheet.h"

#include <cairo.h>

static char words[8192]; /* each between bars */

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names. */
void __real_cairo_show_text(cairo_t *canvas, const char *text);
void __wrap_cairo_show_text(cairo_t *canvas, const char *text);
void __wrap_cairo_show_text(cairo_t *canvas, const char *text) {
  append(words, sizeof words, "|%s|", text);
  __real_cairo_show_text(canvas, text);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static const double k[] = {1, 2, 3, 4};
static struct map map = {.is_computed = true, .sides = {20, 20}};

static void draw(struct sheet sheet) {
  sheet.maps = &map;
  sheet.map_count = 1;
  sheet.fields += sheet.fields == 0;
  sheet.axes[0].length = sheet.axes[1].length = sheet.tolerance = 1;
  words[0] = '\0';
  assert_null(reconstruct_plot(&sheet, "sheet.png"));
}

static struct curve curve_of(const double *values) { return (struct curve){4, k, values, NULL}; }

TEST(the_title_of_the_spectra_passes_no_verdict) {
  draw((struct sheet){
      .spectra = {{.truth = curve_of(k), .result = curve_of((double[]){10, 20, 30, 40})}}});
  assert_holds(words, "|Power spectra|");
  assert_null(strstr(words, "not shown"));
  assert_null(strstr(words, "clipped"));
}

TEST(the_axis_of_the_correlation_reaches_below_zero) {
  draw((struct sheet){.spectra = {{.correlation = curve_of((double[]){1, 0.2, -0.9, NAN})}}});
  assert_holds(strstr(words, "|P(k)|"), "|-1|");
  assert_null(strstr(words, "not shown"));
}

TEST(what_a_scale_leaves_out_is_stated) {
  map.image.values[7] = 50;
  draw((struct sheet){.spectra = {{.result = curve_of((double[]){1, 0, 1e-20, 2}),
                                   .estimate = {4, k, k, (double[]){0.1, 0.1, 30, INFINITY}}}},
                      .estimated_error = curve_of((double[]){INFINITY, 1, 0.1, 0.01})});
  map.image.values[7] = 0;
  assert_holds(words, "|not shown: 2 points off the scale, and the ends of 2 error bars|");
  assert_holds(words, "|not shown: 1 point off the scale|");
  assert_holds(words, "|values 0 to 50; the colour bar is clipped|");
}

TEST(each_field_has_its_graphs) {
  draw((struct sheet){
      .fields = 2,
      .spectra = {{.result = curve_of(k)}, {.correlation = curve_of((double[]){1, 1, 1, 1})}}});
  assert_holds(words, "|Power spectra: field 1|");
  assert_holds(words, "|Power spectra: field 2|");
  assert_holds(words, "with the truth: field 2|");
  assert_null(strstr(words, "with the truth: field 1|"));
}

TEST(an_expected_correlation_is_drawn_without_a_truth) {
  draw((struct sheet){.spectra = {{.expected_correlation = curve_of((double[]){1, 0.9, 0.5, 0})}}});
  assert_holds(words, "|r(k)|");
  assert_holds(words, "|expected|");
  assert_null(strstr(words, "|measured|"));
}

TEST(the_ticks_of_a_map_far_from_zero_differ) {
  draw((struct sheet){.axes = {{"northing", .start = 4500000}, {"easting", .start = -3}}});
  assert_holds(words, "|4500000.2||4500000.4|");
  assert_holds(words, "|-2.8||-2.6|");
  assert_holds(words, "|easting||northing|");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_title_of_the_spectra_passes_no_verdict),
      cmocka_unit_test(the_axis_of_the_correlation_reaches_below_zero),
      cmocka_unit_test(an_expected_correlation_is_drawn_without_a_truth),
      cmocka_unit_test(the_ticks_of_a_map_far_from_zero_differ),
      cmocka_unit_test(each_field_has_its_graphs),
      cmocka_unit_test(what_a_scale_leaves_out_is_stated),
  };
  return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
