/* Each mistake exits 2 with one line that names the file, the cause and the remedy. */
#include "tests/sandbox.h"

#include <unistd.h>

static const struct shape shape = {2, {8, 9}};

static void assert_bad(const char *words, const char *cause, const char *remedy) {
  const struct run run = run_program(words);
  assert_holds(run.err, cause);
  assert_holds(run.err, remedy);
  assert_int_equal(run.status, 2);
  assert_ptr_equal(strchr(run.err, '\n'), run.err + strlen(run.err) - 1);
  assert_string_equal(run.out, "");
  assert_int_equal(count_files("*.rec.h5*"), 0);
}

static void put_grid(const char *path, const char *name, double value) {
  double values[72];
  for (int i = 0; i < COUNT_OF(values); i++) {
    values[i] = value;
  }
  put_dataset(path, name, shape, H5T_NATIVE_DOUBLE, H5P_DEFAULT, values);
}

static void put_good_file(void) {
  struct sample sample = sample_create(shape);
  put_sample("good.h5", &sample, H5T_NATIVE_DOUBLE, H5P_DEFAULT);
  sample_free(&sample);
}

TEST(mistakes_on_the_command_line) {
  put_good_file();
  assert_bad("", "no grid", "--input FILE");
  assert_bad("good.h5", "'good.h5' is neither", "--input FILE");
  assert_bad("--input good.h5 --tol 1", "unknown flag --tol", "--help");
  assert_bad("--input good.h5 --warm-start", "unknown flag", "--help");
  assert_bad("--input good.h5 --box --json", "--box lacks its value", "L[,...]");
  assert_bad("--input good.h5 --box 1,2,3", "--box 1,2,3", "one positive length, or 2");
  assert_bad("--input good.h5 --sigma 0", "--sigma is 0", "positive");
  assert_bad("--input good.h5 --sigma 1 --variance 1", "exclude", "give one");
  assert_bad("--input good.h5 --precision half", "'half'", "double or single");
  assert_bad("--input good.h5 --power-law 1", "'1'", "A,INDEX");
  assert_bad("--input good.h5 --holes 0.1", "does not apply to a solve", "remove it");
  assert_bad("--input good.h5 --output none/out.h5", "none/out.h5", "folder");
  assert_bad("--input good.h5 --output .", "is a folder", "file name");
  assert_bad("plan --shape 0x10x10", "'0x10x10'", "256x256x256");
  assert_bad("simulate --shape 8x8 --box 1 --sigma 1 --power-law 1,0", "nowhere", "--output");
}

TEST(missing_or_mismatched_inputs) {
  put_good_file();
  assert_bad("--input absent.h5", "absent.h5: No such file", "check the path");
  assert_bad("--input good.h5:kappa", "good.h5 has no dataset /kappa",
             "/data (8x9), /mask (8x9), /power (2x2), /sigma (8x9)");
  assert_bad("--input good.h5 --mask good.h5:power", "good.h5:/power has the shape (2x2)",
             "the data have (8x9)");
  assert_bad("--input good.h5 --box 1e5", "good.h5:/power covers k from 0.01 to 100",
             "--extrapolate");

  put_grid("bare.h5", "data", 1);
  assert_bad("--input bare.h5", "bare.h5 has no box", "--box");
  assert_bad("--input bare.h5 --box 1", "bare.h5 has no noise", "--sigma");
  assert_bad("--input bare.h5 --box 1 --sigma auto --model lognormal", "needs the linear model",
             "--fit noise");
  put_grid("bare.h5", "sigma", 0);
  put_grid("bare.h5", "variance", -1);
  put_grid("bare.h5", "mask", 0.7);
  assert_bad("--input bare.h5 --box 1", "both sigma and variance", "--sigma bare.h5");
  assert_bad("--input good.h5 --sigma bare.h5", "bare.h5:/sigma leaves no observed cell", "check");
  assert_bad("--input good.h5 --variance bare.h5", "bare.h5:/variance holds -1", "negative");
  assert_bad("--input good.h5 --mask bare.h5", "bare.h5:/mask holds 0.7 at [0, 0]", "noise");
}

TEST(files_that_would_be_misread) {
  put_good_file();
  write_text("text.h5", "1 2 3\n");
  assert_bad("--input text.h5", "text.h5 is a text file", "h5py");

  put_dataset("odd.h5", "unwritten", shape, H5T_NATIVE_DOUBLE, H5P_DEFAULT, NULL);
  assert_bad("--input good.h5 --mask odd.h5:unwritten", "never written", "save its values");
  put_dataset("odd.h5", "line", (struct shape){1, {5}}, H5T_NATIVE_DOUBLE, H5P_DEFAULT, NULL);
  assert_bad("--input odd.h5:line", "odd.h5:/line has the shape (5)", "2D or 3D");

  const hid_t complex_type = H5Tcreate(H5T_COMPOUND, 16);
  H5Tinsert(complex_type, "r", 0, H5T_NATIVE_DOUBLE);
  H5Tinsert(complex_type, "i", 8, H5T_NATIVE_DOUBLE);
  put_dataset("odd.h5", "complex", shape, complex_type, H5P_DEFAULT, NULL);
  H5Tclose(complex_type);
  assert_bad("--input odd.h5:complex", "complex numbers", "real numbers");

  hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_chunk(creation, 2, (hsize_t[]){4, 4});
  put_dataset("odd.h5", "vast", (struct shape){2, {INT64_C(1) << 32, INT64_C(1) << 32}},
              H5T_NATIVE_DOUBLE, creation, NULL);
  assert_bad("--input odd.h5:vast --box 1", "odd.h5:/vast", "too large");
  H5Pset_filter(creation, 40000, H5Z_FLAG_OPTIONAL, 0, NULL);
  put_dataset("odd.h5", "plugin", shape, H5T_NATIVE_DOUBLE, creation, NULL);
  assert_bad("--input odd.h5:plugin", "filter 40000", "gzip");
  H5Pclose(creation);

  creation = H5Pcreate(H5P_DATASET_CREATE);
  const hid_t space = H5Screate_simple(2, (const hsize_t *)shape.n, NULL);
  H5Pset_virtual(creation, space, "gone.h5", "data", space);
  put_dataset("odd.h5", "virtual", shape, H5T_NATIVE_DOUBLE, creation, NULL);
  H5Sclose(space);
  H5Pclose(creation);
  assert_bad("--input odd.h5:virtual", "stored in other files", "copy");

  const hid_t file = H5Fopen("odd.h5", H5F_ACC_RDWR, H5P_DEFAULT);
  H5Lcreate_external("good.h5", "/data", file, "link", H5P_DEFAULT, H5P_DEFAULT);
  H5Fclose(file);
  assert_bad("--input odd.h5:link", "link to another file", "pass good.h5:/data");

  assert_int_equal(truncate("good.h5", 3000), 0);
  assert_bad("--input good.h5", "good.h5: truncated file", "whole");
}

TEST(mistakes_in_the_model) {
  put_good_file();
  assert_bad("--input good.h5 --model 21cm", "needs the parameter 'z'", "--param z=VALUE");
  assert_bad("--input good.h5 --model 21cm --param z=7 --param zeta=3", "no parameter 'zeta'",
             "z, zbar, a");
  assert_bad("--input good.h5 --model 21cm --param z=7,k0=0", "k0 cannot be 0", "more than 0");
  assert_bad("--input good.h5 --model 21cm --param z=7 --bias 2", "has no bias", "remove");
  assert_bad("--input good.h5 --param z=7", "linear model has no parameter 'z'", "--model");
  assert_bad("--input good.h5 --model lognormal --method cg", "nonlinear", "lbfgs");
  write_text("table.txt", "0.01 1\n100 1\n");
  assert_bad("--input good.h5 --model lognormal --noise-power table.txt", "--noise-power needs",
             "--model linear");
  assert_bad("--input good.h5 --method lbfgs --noise-power table.txt", "--noise-power needs", "cg");
  write_text("logs.txt", "-2 0\n2 -1\n");
  assert_bad("--input good.h5 --transfer logs.txt", "negative k", "two plain columns");

  assert_bad("--input good.h5 --likelihood poisson", "no exposure", "--exposure");
  assert_bad("--input good.h5 --likelihood poisson --sigma 1", "takes an exposure", "--exposure");
  assert_bad("--input good.h5 --exposure 1 --model linear", "--model linear", "negative");
  assert_bad("--input good.h5 --exposure 1 --wedge 1", "--wedge", "negative");
  assert_bad("--input good.h5 --exposure 1 --transfer table.txt", "--transfer", "negative");
  put_grid("grids.h5", "mask", 1);
  put_grid("grids.h5", "exposure", 0);
  put_grid("good.h5", "data", 2.5);
  assert_bad("--input good.h5 --exposure 1 --mask grids.h5", "holds 2.5 at [0, 0]",
             "whole numbers");
  put_grid("good.h5", "data", -1);
  assert_bad("--input good.h5 --exposure 1", "holds -1", "0 or more");
  put_grid("good.h5", "data", 3);
  assert_bad("--input good.h5 --exposure grids.h5", "where the exposure is 0", "mask the cell");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(mistakes_on_the_command_line),
      cmocka_unit_test(missing_or_mismatched_inputs),
      cmocka_unit_test(files_that_would_be_misread),
      cmocka_unit_test(mistakes_in_the_model),
  };
  return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
