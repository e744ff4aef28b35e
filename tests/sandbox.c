#include "tests/sandbox.h"

#include "io/hdf5_file.h"

#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[PATH_BYTES];

int sandbox_enter(__attribute__((unused)) void **unused) {
  hdf5_start();
  unsetenv("HDF5_USE_FILE_LOCKING"); /* or the program would take it for the user's */
  append(folder, sizeof folder, "%s/reconstruct-test-XXXXXX",
         getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
  return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, __attribute__((unused)) const struct stat *status,
                        __attribute__((unused)) int kind,
                        __attribute__((unused)) struct FTW *walk) {
  return remove(path);
}

int sandbox_leave(__attribute__((unused)) void **unused) {
  return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void write_text(const char *path, const char *text) {
  for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
    char parent[PATH_BYTES] = "";
    append(parent, sizeof parent, "%.*s", (int)(slash - path), path);
    mkdir(parent, 0700);
  }
  FILE *file = fopen(path, "wbe");
  assert_non_null(file);
  fputs(text, file);
  assert_int_equal(fclose(file), 0);
}

size_t count_files(const char *pattern) {
  glob_t matches = {0};
  glob(pattern, 0, NULL, &matches);
  const size_t count = matches.gl_pathc;
  globfree(&matches);
  return count;
}

static void read_text(const char *path, char *text, size_t size) {
  FILE *file = fopen(path, "rbe");
  assert_non_null(file);
  text[fread(text, 1, size - 1, file)] = '\0';
  fclose(file);
}

bool has_text(const char *path, const char *part) {
  char text[8192] = "";
  if (access(path, R_OK) == 0) {
    read_text(path, text, sizeof text);
  }
  return strstr(text, part);
}

pid_t start_program(const char *before, const char *words) {
  char command[PATH_BYTES] = "";
  append(command, sizeof command, "%s\nexec \"${RECONSTRUCT:?}\" >stdout 2>stderr %s", before,
         words);
  remove("stderr");
  const pid_t child = fork();
  if (child == 0) {
    execl("/bin/sh", "sh", "-c", command, (char *)NULL);
    _exit(127);
  }
  return child;
}

struct run finish_program(pid_t child) {
  int status = 0;
  struct rusage usage = {0};
  assert_int_equal(wait4(child, &status, 0, &usage), child);
  struct run run = {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                    .peak_bytes = usage.ru_maxrss * 1024};
  read_text("stdout", run.out, sizeof run.out);
  read_text("stderr", run.err, sizeof run.err);
  return run;
}

struct run run_program(const char *words) {
  return finish_program(start_program("", words));
}

struct run run_ok(const char *words) {
  const struct run run = run_program(words);
  if (run.status != 0) {
    fail_msg("%s exits %d: %s", words, run.status, run.err);
  }
  return run;
}

double json_number(const char *json, const char *name) {
  struct phrase key = {""};
  append(key.text, sizeof key.text, "\"%s\": ", name);
  const char *at = strstr(json, key.text);
  return at ? strtod(at + strlen(key.text), NULL) : NAN;
}

static hid_t open_to_write(const char *path) {
  return access(path, F_OK) == 0 ? H5Fopen(path, H5F_ACC_RDWR, H5P_DEFAULT)
                                 : H5Fcreate(path, H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT);
}

void put_dataset(const char *path, const char *name, struct shape shape, hid_t type, hid_t creation,
                 const double *values) {
  const hid_t file = open_to_write(path);
  H5Ldelete(file, name, H5P_DEFAULT);
  const hid_t links = H5Pcreate(H5P_LINK_CREATE);
  H5Pset_create_intermediate_group(links, 1);
  const hid_t space = H5Screate_simple(shape.ndim, (const hsize_t *)shape.n, NULL);
  const hid_t dataset = H5Dcreate2(file, name, type, space, links, creation, H5P_DEFAULT);
  assert_true(dataset >= 0);
  assert_true(!values ||
              H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
  H5Dclose(dataset);
  H5Sclose(space);
  H5Pclose(links);
  H5Fclose(file);
}

void put_attribute(const char *path, const char *object, const char *name, int count,
                   const double *values) {
  const hid_t file = open_to_write(path);
  const hid_t space = H5Screate_simple(1, &(hsize_t){(hsize_t)count}, NULL);
  H5Adelete_by_name(file, object, name, H5P_DEFAULT);
  const hid_t attribute = H5Acreate_by_name(file, object, name, H5T_NATIVE_DOUBLE, space,
                                            H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  assert_true(H5Awrite(attribute, H5T_NATIVE_DOUBLE, values) >= 0);
  H5Aclose(attribute);
  H5Sclose(space);
  H5Fclose(file);
}

void put_sample(const char *path, const struct sample *sample, hid_t type, hid_t creation) {
  remove(path);
  put_dataset(path, "data", sample->shape, type, creation, sample->data);
  put_dataset(path, "sigma", sample->shape, type, creation, sample->sigma);
  put_dataset(path, "mask", sample->shape, H5T_STD_I8LE, creation, sample->mask);
  const double power[] = {0.01, sample->amplitude * pow(0.01, sample->index), 100,
                          sample->amplitude * pow(100, sample->index)};
  put_dataset(path, "power", (struct shape){2, {2, 2}}, H5T_NATIVE_DOUBLE, H5P_DEFAULT, power);
  put_attribute(path, "/", "box", sample->shape.ndim, sample->box);
}

double *get_dataset(const char *path, const char *name, int64_t count) {
  const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
  const hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT);
  const hid_t space = H5Dget_space(dataset);
  assert_int_equal(H5Sget_simple_extent_npoints(space), count);
  double *values = new_doubles(count);
  /* Of a table with named columns, the column chi2. */
  const hid_t stored = H5Dget_type(dataset);
  const hid_t column = H5Tcreate(H5T_COMPOUND, sizeof(double));
  H5Tinsert(column, "chi2", 0, H5T_NATIVE_DOUBLE);
  assert_true(H5Dread(dataset, H5Tget_class(stored) == H5T_COMPOUND ? column : H5T_NATIVE_DOUBLE,
                      H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
  H5Tclose(column);
  H5Tclose(stored);
  H5Sclose(space);
  H5Dclose(dataset);
  H5Fclose(file);
  return values;
}

static void get_attribute(const char *path, const char *object, const char *name, bool is_text,
                          void *value) {
  const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
  const hid_t attribute = H5Aopen_by_name(file, object, name, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t type = H5Aget_type(attribute);
  assert_int_equal(H5Tis_variable_str(type), is_text);
  assert_true(H5Aread(attribute, is_text ? type : H5T_NATIVE_DOUBLE, value) >= 0);
  H5Tclose(type);
  H5Aclose(attribute);
  H5Fclose(file);
}

double get_number(const char *path, const char *object, const char *name) {
  double numbers[3] = {NAN};
  get_attribute(path, object, name, false, numbers);
  return numbers[0];
}

void assert_text_attribute(const char *path, const char *object, const char *name,
                           const char *expected) {
  char *text = NULL;
  get_attribute(path, object, name, true, (void *)&text);
  assert_string_equal(text, expected);
  H5free_memory(text);
}
