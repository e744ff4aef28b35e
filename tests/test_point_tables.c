/* Tables of points as they are really saved give the same columns, or a message. */
#include "io/tables/rows.h"
#include "tests/sandbox.h"

#include <fitsio.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { LONG_ROWS = REC_BLOCK_CELLS + 4321 };

static struct row_table *table;

static rec_status find(const char *place, const char *name, struct row_column **column) {
  row_table_close(table);
  TRY(row_table_open(&table, place));
  return row_table_column(table, name, "--value", column);
}

static struct row_column *column_of(const char *place, const char *name) {
  struct row_column *column = NULL;
  assert_ok(find(place, name, &column));
  return column;
}

static void assert_not_found(const char *place, const char *name, const char *part) {
  assert_refused(find(place, name, &(struct row_column *){0}), REC_BAD_INPUT, part);
}

static void assert_values(const char *place, const char *name, const double expected[3]) {
  double values[3];
  struct row_column *column = column_of(place, name);
  assert_int_equal(row_table_rows(table), 3);
  assert_ok(row_column_read(column, &(int64_t){0}, &(int64_t){3}, values));
  for (int i = 0; i < 3; i++) {
    assert_true(isnan(expected[i]) ? isnan(values[i]) : values[i] == expected[i]);
  }
}

static const double east[] = {1.5, -2, 30};
static const double rain[] = {NAN, 0.25, 7};

TEST(text_as_it_is_saved_gives_the_same_columns) {
  static const char *const texts[] = {
      "x,y,rain\n1.5,4,\n-2,5,0.25\n30,6,7",
      "\uFEFFX;y;Rain\r\n1,5;4;NA\r\n-2;5;0,25\r\n30;6;7\r\n;;\r\n",
      "# Rain at 3 stations\n# x y rain\n# -----\n15d-1 4 nan\n\n-2 5 .25 # wet\n30 6 7\n",
      "name,x,y,rain\r\"Ely, MN\",1.5,4,null\rSt #2 at 5%,-2,5,0.25\r,30,6,7\r",
      "day\tx\ty\tnote\train\nMay 1\t1.5\t4\t\t\nMay 2\t-2\t5\ta b\t0.25\nMay 3\t30\t6\t\t7\n",
      "x\ty\train\n1.5\t\t4\tNaN\n-2\t5\t0.25\n30\t\t6\t\t7\n",
      "Run 3 of 12\nx y rain\n1,5 4 NA\n-2 5 0,25\n30 6 7\n",
      ",x,y,rain\n0,1.5,4,\n1,-2,5,0.25\n2,30,6,7\n",
      "\"x\" \"y\" \"rain\"\n\"1\" 1.5 4 NA\n\"2\" -2 5 0.25\n\"3\" 30 6 7\n",
      "Survey,,\nx,y,rain\nkm,km,mm\n1.5,4,#N/A,\n-2,5,0.25,\n30,6,7,\n",
      "id,x,2020,2021,rain\nA,1.5,,,\nB,-2,1,2,0.25\nC,30,3,4,7\n",
      "| x | y | rain |\n|---|---|---|\n| 1.5 | 4 | -- |\n| -2 | 5 | 0.25 |\n| 30 | 6 | 7 |\n",
      "x,y,people,rain\n1.5,4,\"1,200\",\n-2,5,12,0.25\n30,6,9,7\n",
  };
  for (int i = 0; i < COUNT_OF(texts); i++) {
    write_text("points.txt", texts[i]);
    assert_values("points.txt", "x", east);
    assert_values("points.txt", "rain", rain);
  }
  write_text("points.txt", ",0,1\n0,4,1.5\n1,5,-2\n2,6,30\n");
  assert_values("points.txt", "1", east);
  assert_holds(row_table_note(table), "name of column 3");
  write_text("points.txt", "1..2,2,3\n4,5,6\n7,8,9\n");
  column_of("points.txt", "2");
  assert_holds(row_table_note(table), "may be a damaged row");
  write_text("points.txt", "Ely 4 1.5\nAda 5 -2\nOla 6 30\n");
  assert_values("points.txt", "3", east);
  assert_string_equal(row_column_label(column_of("points.txt", "3")), "points.txt, column 3");
}

TEST(units_come_from_the_header) {
  static const char *const texts[] = {"ra [rad] dec [deg]\n1 2\n", "ra(rad),dec\n1,2\n",
                                      "# ra dec\n# [rad] [deg]\n1 2\n",
                                      "# %ECSV 1.0\n# - {name: ra, unit: rad, datatype: int64}\n# "
                                      "- {name: r, unit: m, datatype: int64}\nra r\n1 2\n"};
  for (int i = 0; i < COUNT_OF(texts); i++) {
    write_text("points.txt", texts[i]);
    assert_string_equal(row_column_unit(column_of("points.txt", "ra")), "rad");
  }
}

TEST(doubtful_text_gets_a_message) {
  static const char *const cases[][3] = {
      {"x,y,v\n1,2,3\n4,5,dry\n6,7,8\n", "v", "line 3: 'dry'"},
      {"x,y,v\n1..2,2,3\n4,5,6\n6,7,8\n", "x", "line 2: '1..2'"},
      {"s x y\nNew York 1 2\nEly 3 4\nAda 5 6\n", "x", "line 2: 4 fields"},
      {"x,y,v\n1,2,3\n4,5,6\n7,8\n", "x", "line 4: 2 fields"},
      {"s,x,y\n\"a\nb\",1,2\nc,3,4\n", "x", "line 2: a quote is not closed"},
      {"s,x,y\na,1,2\nb,3,4\nTotal,4,6\n", "x", "line 4: the last row"},
      {"x,x,v\n1,2,3\n", "x", "several columns named 'x'"},
      {"x,y\n1,2\n", "v", "(it has 1 x, 2 y); give --value"},
      {"1 2\n", "3", "from 1 to 2"},
      {"x;y\n1,200;2\n3,400;5\n", "x", "decimals or thousands"},
      {"x;y\n1.200;2,5\n3.400;5\n", "x", "decimals or thousands"},
      {"1 2 3 4 5 6 7\n1 2 3 4 5 6 7\n", "1", "one point to a line"},
      {"x,y\n", "x", "no line of two or more numbers"}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    write_text("points.txt", cases[i][0]);
    assert_not_found("points.txt", cases[i][1], cases[i][2]);
  }
}

static double entry(int64_t row, int64_t column) {
  return (double)(row * 7 % 100003 + column * 200000);
}

/* The two names are those of `entry`'s columns 0 and `second`. They are read as the solver does. */
static void assert_entries(const char *place, const char *first_name, const char *second_name,
                           int64_t second, int64_t rows) {
  static double values[REC_BLOCK_CELLS];
  struct row_column *columns[2] = {column_of(place, first_name)};
  assert_ok(row_table_column(table, second_name, "--value", &columns[1]));
  assert_int_equal(row_table_rows(table), rows);
  assert_below((double)row_table_reading_bytes(table), 8 << 20);
  for (int64_t step = REC_BLOCK_CELLS; step > 20000; step -= 30001) {
    for (int64_t first = 0; first < rows; first += step) {
      const int64_t count = rows - first < step ? rows - first : step;
      for (int i = 0; i < 2; i++) {
        assert_ok(row_column_read(columns[i], &first, &count, values));
        int64_t right = 0;
        while (right < count && values[right] == entry(first + right, i * second)) {
          right++;
        }
        assert_int_equal(right, count);
      }
    }
  }
}

static void write_entries(int64_t rows, int columns) {
  FILE *file = fopen("long.csv", "we");
  for (int64_t row = -1; row < rows; row++) {
    for (int i = 0; i < columns; i++) {
      fprintf(file, "%s%lld%s", row < 0 ? "c" : "", row < 0 ? i : (long long)entry(row, i),
              i + 1 < columns ? "," : "\r\n");
    }
  }
  fclose(file);
}

TEST(long_and_wide_text_passes_through_a_temporary_file) {
  write_entries(1100, 500);
  assert_entries("long.csv", "c0", "c499", 499, 1100);
  write_entries(LONG_ROWS, 4);
  assert_entries("long.csv", "1", "c3", 3, LONG_ROWS);

  struct rlimit usual;
  getrlimit(RLIMIT_FSIZE, &usual);
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, usual.rlim_max});
  const rec_status status = find("long.csv", "c0", &(struct row_column *){0});
  setrlimit(RLIMIT_FSIZE, &usual);
  assert_refused(status, REC_SYSTEM_FAILURE, "File too large; set TMPDIR");
}

static double by_rows[LONG_ROWS][3], by_columns[3][LONG_ROWS];

static void put_array(const char *path, const char *name, int64_t rows, int64_t columns,
                      const void *values) {
  const struct shape shape = {.ndim = columns ? 2 : 1, .n = {rows, columns}};
  put_dataset(path, name, shape, H5T_NATIVE_FLOAT, H5P_DEFAULT, values);
}

static void write_npy(const char *header, const void *values, size_t bytes) {
  FILE *file = fopen("points.npy", "we");
  fprintf(file, "\x93NUMPY%c%c%c%c%-245s\n", 1, 0, 246, 0, header);
  fwrite(values, 1, bytes, file);
  fclose(file);
}

TEST(arrays_are_read_whichever_way_they_lie) {
  put_array("rows.h5", "/a", LONG_ROWS, 3, by_rows);
  assert_entries("rows.h5", "1", "3", 2, LONG_ROWS);
  assert_entries("rows.h5:a[:100,::2]", "1", "2", 2, 100);
  put_array("columns.h5", "/a", 3, LONG_ROWS, by_columns);
  assert_entries("columns.h5", "1", "3", 2, LONG_ROWS);
  assert_holds(row_table_note(table), "each column is taken as a point");
  assert_not_found("columns.h5:a[:,:8]", "1", "a point may be a row or a column");
  write_npy("{'descr': '=f8', 'fortran_order': True, 'shape': (69857, 3), }", by_columns,
            sizeof by_columns);
  assert_entries("points.npy", "1", "2", 1, LONG_ROWS);

  put_array("group.h5", "/x", LONG_ROWS, 0, by_columns[0]);
  put_array("group.h5", "/pos", LONG_ROWS, 3, by_rows);
  put_array("group.h5", "/rain", 3, 0, (const double[]){-1, 0.25, 7});
  put_attribute("group.h5", "/rain", "_FillValue", 1, &(double){-1});
  assert_entries("group.h5", "x", "pos[2]", 2, LONG_ROWS);
  assert_refused(row_table_column(table, "rain", "--value", &(struct row_column *){0}),
                 REC_BAD_INPUT, "rain has 3 values");
  assert_values("group.h5", "rain", rain);
  assert_not_found("group.h5", "pos", "pos[0] to pos[2]");
  assert_not_found("group.h5:cat", "x", "it has /pos, /rain, /x");
}

TEST(records_are_read_by_member) {
  write_npy("{'descr': [('x', '=f8'), ('name', '<U1'), ('', '|V4'), ('z', '=f8', (1,))], "
            "'fortran_order': False, 'shape': (69857,), }",
            by_rows, sizeof by_rows);
  assert_entries("points.npy", "x", "3", 2, LONG_ROWS);
  assert_not_found("points.npy", "name", "holds text");

  const hid_t file = H5Fcreate("records.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t pair = H5Tarray_create2(H5T_NATIVE_DOUBLE, 1, (hsize_t[]){2});
  const char *const names[][2] = {{"x", "v"}, {"rain", "rain.mask"}};
  for (int i = 0; i < 2; i++) {
    const hid_t type = H5Tcreate(H5T_COMPOUND, sizeof *by_rows);
    H5Tinsert(type, names[i][0], 0, H5T_NATIVE_DOUBLE);
    H5Tinsert(type, names[i][1], sizeof(double), i ? H5T_NATIVE_DOUBLE : pair);
    const hid_t space = H5Screate_simple(1, (hsize_t[]){i ? 3 : LONG_ROWS}, NULL);
    const hid_t dataset =
        H5Dcreate2(file, i ? "masked" : "long", type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT,
             i ? (double[][3]){{9, 1}, {0.25}, {7}} : by_rows);
    H5Dclose(dataset);
    H5Sclose(space);
    H5Tclose(type);
  }
  H5Tclose(pair);
  H5Fclose(file);
  assert_entries("records.h5:long", "x", "v[1]", 2, LONG_ROWS);
  assert_values("records.h5:masked", "rain", rain);
  assert_not_found("records.h5", "x", "it has /long, /masked");
}

TEST(fits_tables_keep_their_nulls_scales_and_units) {
  fitsfile *file = NULL;
  int status = 0;
  fits_create_diskfile(&file, "points.fits", &status);
  fits_create_tbl(file, BINARY_TBL, 0, 3, (char *[]){"NAME", "RA", "POS"},
                  (char *[]){"8A", "D", "3E"}, (char *[]){"", "deg", ""}, "LONG", &status);
  fits_write_col(file, TDOUBLE, 2, 1, 1, LONG_ROWS, by_columns[0], &status);
  fits_write_col(file, TDOUBLE, 3, 1, 1, INT64_C(3) * LONG_ROWS, by_rows, &status);
  fits_create_tbl(file, BINARY_TBL, 0, 1, (char *[]){"RAIN"}, (char *[]){"I"}, NULL, NULL, &status);
  fits_write_col(file, TINT, 1, 1, 1, 3, (int[]){-1, 1, 28}, &status);
  fits_write_key(file, TINT, "TNULL1", &(int){-1}, NULL, &status);
  fits_write_key(file, TDOUBLE, "TSCAL1", &(double){0.25}, NULL, &status);
  fits_close_file(file, &status);
  assert_int_equal(status, 0);
  assert_entries("points.fits:long", "ra", "pos[1]", 1, LONG_ROWS);
  assert_string_equal(row_column_unit(column_of("points.fits:1", "ra")), "deg");
  assert_values("points.fits:2", "rain", rain);
  assert_not_found("points.fits", "ra", "several tables");
}

static int leave(void **unused) {
  row_table_close(table);
  return sandbox_leave(unused);
}

int main(void) {
  hdf5_start();
  for (int64_t row = 0; row < LONG_ROWS; row++) {
    for (int i = 0; i < 3; i++) {
      by_rows[row][i] = by_columns[i][row] = entry(row, i);
    }
  }
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(text_as_it_is_saved_gives_the_same_columns),
      cmocka_unit_test(units_come_from_the_header),
      cmocka_unit_test(doubtful_text_gets_a_message),
      cmocka_unit_test(long_and_wide_text_passes_through_a_temporary_file),
      cmocka_unit_test(arrays_are_read_whichever_way_they_lie),
      cmocka_unit_test(records_are_read_by_member),
      cmocka_unit_test(fits_tables_keep_their_nulls_scales_and_units),
  };
  return cmocka_run_group_tests(tests, sandbox_enter, leave);
}
