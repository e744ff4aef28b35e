/* HDF5's fill values and unwritten chunks, against files that spell the same cells out. */
#include "tests/sandbox.h"

#include "base/text.h"

/* Two blocks. The chunks fit neither axis, and those of the hole are never written. */
enum { ROWS = 270, COLUMNS = 250, CELLS = ROWS * COLUMNS, FIRST_ROW = 256, FIRST_COLUMN = 96 };
enum { HOLE_CELLS = (ROWS - FIRST_ROW) * (COLUMNS - FIRST_COLUMN) };
static const struct shape shape = {2, {ROWS, COLUMNS}};
static const hsize_t chunk[] = {32, 48};

static double counts[CELLS]; /* 0, 1, 2, 3, 4, 0, ... */
static double ones[CELLS];

static int enter(void **unused) {
  for (int i = 0; i < CELLS; i++) {
    counts[i] = i % 5;
    ones[i] = 1;
  }
  const int status = sandbox_enter(unused);
  put_dataset("plain.h5", "data", shape, H5T_NATIVE_DOUBLE, H5P_DEFAULT, counts);
  return status;
}

static hid_t chunks_filled_with(const double *fill) {
  const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_chunk(creation, 2, chunk);
  assert_true(!fill || H5Pset_fill_value(creation, H5T_NATIVE_DOUBLE, fill) >= 0);
  return creation;
}

static void write_all_but(const char *name, const hsize_t *start, const hsize_t *count,
                          const double *values) {
  const hid_t file = H5Fopen("gaps.h5", H5F_ACC_RDWR, H5P_DEFAULT);
  const hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT);
  const hid_t space = H5Dget_space(dataset);
  H5Sselect_hyperslab(space, H5S_SELECT_NOTB, start, NULL, count, NULL);
  assert_true(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, space, space, H5P_DEFAULT, values) >= 0);
  H5Sclose(space);
  H5Dclose(dataset);
  H5Fclose(file);
}

/* Writes gaps.h5:NAME without the hole, and spelt.h5:NAME with `in_hole` there. */
static void put_with_hole(const char *name, hid_t creation, const double *values, double in_hole) {
  static double spelt[CELLS];
  for (int i = 0; i < CELLS; i++) {
    spelt[i] = i / COLUMNS >= FIRST_ROW && i % COLUMNS >= FIRST_COLUMN ? in_hole : values[i];
  }
  put_dataset("spelt.h5", name, shape, H5T_NATIVE_DOUBLE, H5P_DEFAULT, spelt);
  put_dataset("gaps.h5", name, shape, H5T_NATIVE_FLOAT, creation, NULL);
  H5Pclose(creation);
  write_all_but(name, (hsize_t[]){FIRST_ROW, FIRST_COLUMN},
                (hsize_t[]){ROWS - FIRST_ROW, COLUMNS - FIRST_COLUMN}, values);
}

static struct run solve(const char *words, const char *more) {
  char all[256] = "--box 250 --power-law 1,-1 --tolerance 0.1 --quiet --json --output out.h5 ";
  append(all, sizeof all, "%s%s", words, more);
  return run_ok(all);
}

/* `words` end in a flag that takes the grid. */
static struct run assert_reads_as_spelt(const char *words) {
  const struct run spelt = solve(words, " spelt.h5");
  const struct run run = solve(words, " gaps.h5");
  assert_null(strstr(spelt.err, "note:"));
  assert_near(json_number(run.out, "observed_cells"), json_number(spelt.out, "observed_cells"), 0);
  assert_near(json_number(run.out, "chi2"), json_number(spelt.out, "chi2"), 0);
  if (strstr(spelt.out, "\"truth_error\": null") == NULL) {
    assert_near(json_number(run.out, "truth_error"), json_number(spelt.out, "truth_error"), 0);
  }
  struct phrase note = {""};
  append(note.text, sizeof note.text, ": %d cells were never written", HOLE_CELLS);
  assert_holds(run.err, note.text);
  remove("spelt.h5");
  remove("gaps.h5");
  return run;
}

TEST(a_fill_value_is_a_gap_only_if_it_is_a_sentinel) {
  const struct {
    hid_t type;
    double fill;
    const char *noise;
    bool is_gap;
  } cases[] = {
      {H5T_NATIVE_INT, 0, "--exposure 2", false},    {H5T_NATIVE_FLOAT, 1, "--sigma 1", false},
      {H5T_NATIVE_FLOAT, -1, "--sigma 1", false},    {H5T_NATIVE_SHORT, 255, "--sigma 1", false},
      {H5T_NATIVE_UCHAR, 255, "--sigma 1", true},    {H5T_NATIVE_INT, -1, "--exposure 2", true},
      {H5T_NATIVE_USHORT, 65535, "--sigma 1", true}, {H5T_NATIVE_DOUBLE, -999, "--sigma 1", true},
      {H5T_NATIVE_FLOAT, 1e30, "--sigma 1", true}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    static double values[CELLS];
    for (int j = 0; j < CELLS; j++) {
      values[j] = j % 5 ? 2 + j % 3 : cases[i].fill;
    }
    const hid_t creation = chunks_filled_with(&cases[i].fill);
    put_dataset("filled.h5", "data", shape, cases[i].type, creation, values);
    H5Pclose(creation);
    const struct run run = solve("--input filled.h5 ", cases[i].noise);
    assert_int_equal(json_number(run.out, "removed_by_data"), cases[i].is_gap ? CELLS / 5 : 0);
    assert_holds(run.err, "filled.h5:/data: 13500 cells hold its fill value");
    assert_holds(run.err, cases[i].is_gap ? "taken as missing" : "taken as real values");
  }
}

TEST(an_attribute_that_removes_an_ordinary_value_is_pointed_out) {
  put_dataset("declared.h5", "data", shape, H5T_NATIVE_INT, H5P_DEFAULT, counts);
  put_attribute("declared.h5", "data", "_FillValue", 1, &(double){0});
  const struct run run = solve("--input declared.h5", " --exposure 2");
  assert_int_equal(json_number(run.out, "removed_by_data"), CELLS / 5);
  assert_holds(run.err, "13500 cells hold 0, and are taken as missing because its attribute _Fill");
}

TEST(unwritten_data_are_unobserved) {
  const char *const words = "--sigma 1.4 --input";
  put_with_hole("data", chunks_filled_with(NULL), counts, NAN);
  const struct run twice = solve("--sigma 1.4 --input gaps.h5", " --truth gaps.h5:data");
  assert_below(json_number(twice.out, "truth_error"), 1.1);
  assert_holds(assert_reads_as_spelt(words).err, "fill value 0, and are taken as real values");

  hid_t creation = chunks_filled_with(&(double){1});
  H5Pset_deflate(creation, 1);
  put_with_hole("data", creation, counts, NAN);
  assert_reads_as_spelt(words);

  creation = chunks_filled_with(&(double){-999});
  H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
  put_with_hole("data", creation, counts, NAN);
  assert_reads_as_spelt(words);

  put_with_hole("data", chunks_filled_with(NULL), counts, NAN);
  put_attribute("gaps.h5", "data", "MATLAB_class", 1, ones);
  put_attribute("spelt.h5", "data", "MATLAB_class", 1, ones);
  assert_reads_as_spelt(words);
}

TEST(each_other_grid_has_its_rule_for_unwritten_chunks) {
  const struct {
    const char *name, *words;
    const double *fill;
    double in_hole;
  } cases[] = {{"sigma", "--sigma", NULL, NAN},
               {"sigma", "--sigma", &(double){2}, 2},
               {"variance", "--variance", &(double){-1}, NAN},
               {"exposure", "--exposure", NULL, NAN},
               {"mask", "--sigma 1.4 --mask", NULL, 0},
               {"mask", "--sigma 1.4 --mask", &(double){1}, 1},
               {"mask", "--sigma 1.4 --mask", &(double){-999}, 0},
               {"field", "--sigma 1.4 --initial", &(double){-999}, 0},
               {"truth", "--sigma 1.4 --truth", &(double){0}, NAN}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    put_with_hole(cases[i].name, chunks_filled_with(cases[i].fill),
                  strcmp(cases[i].name, "truth") == 0 ? counts : ones, cases[i].in_hole);
    char words[256] = "--input plain.h5 ";
    append(words, sizeof words, "%s", cases[i].words);
    assert_reads_as_spelt(words);
  }
}

TEST(an_unwritten_part_of_a_table_is_left_out) {
  static const double rows[] = {0.01, 100, 1, 1, 100, 0.01};
  const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_chunk(creation, 2, (hsize_t[]){1, 1});
  put_dataset("gaps.h5", "power", (struct shape){2, {3, 2}}, H5T_NATIVE_DOUBLE, creation, NULL);
  H5Pclose(creation);
  write_all_but("power", (hsize_t[]){1, 1}, (hsize_t[]){1, 1}, rows);
  const double chi2 = json_number(solve("--input plain.h5", " --sigma 1.4").out, "chi2");
  const struct run run = run_ok("--input plain.h5 --sigma 1.4 --box 250 --power gaps.h5 --json");
  assert_near(json_number(run.out, "chi2"), chi2, 1e-6);
  assert_holds(run.err, "1 cells were never written");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_fill_value_is_a_gap_only_if_it_is_a_sentinel),
      cmocka_unit_test(an_attribute_that_removes_an_ordinary_value_is_pointed_out),
      cmocka_unit_test(unwritten_data_are_unobserved),
      cmocka_unit_test(each_other_grid_has_its_rule_for_unwritten_chunks),
      cmocka_unit_test(an_unwritten_part_of_a_table_is_left_out),
  };
  return cmocka_run_group_tests(tests, enter, sandbox_leave);
}
