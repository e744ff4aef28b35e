/* A temporary working folder, files in it, and runs of the program there. */
#ifndef TESTS_SANDBOX_H
#define TESTS_SANDBOX_H

#include "tests/support.h"

#include <hdf5.h>
#include <sys/types.h>

/* For cmocka_run_group_tests. */
int sandbox_enter(void **unused);
int sandbox_leave(void **unused);

/* Makes the folders on the way. */
void write_text(const char *path, const char *text);

/* Whether the file exists, and has `part` in its first 8 KiB. */
bool has_text(const char *path, const char *part);

/* How many files match a shell pattern. */
size_t count_files(const char *pattern);

/* Shell assignments that preload cluster_node.c. */
#define ON_CLUSTER_NODE                                                                            \
  "LD_PRELOAD=\"$BUILD_FOLDER/tests/.libs/cluster-node.so\" "                                      \
  "ASAN_OPTIONS=\"$ASAN_OPTIONS:verify_asan_link_order=0\""

struct run {
  int status; /* 128 and more for a signal, as in the shell */
  int64_t peak_bytes;
  char out[1 << 17], err[8192];
};

/* Starts the program that $RECONSTRUCT names, with shell `words`, after the commands in `before`.
 */
pid_t start_program(const char *before, const char *words);
struct run finish_program(pid_t child);
struct run run_program(const char *words);

/* Asserts that the run exits 0. */
struct run run_ok(const char *words);

/* The number after "name": in JSON text. */
double json_number(const char *json, const char *name);

/* Adds a dataset to a file, which is created if need be. NULL values leave it unwritten. */
void put_dataset(const char *path, const char *name, struct shape shape, hid_t type, hid_t creation,
                 const double *values);
void put_attribute(const char *path, const char *object, const char *name, int count,
                   const double *values);

/* Writes /data, /sigma, /mask, /power and the box. The bias is left to a flag. */
void put_sample(const char *path, const struct sample *sample, hid_t type, hid_t creation);

/* Asserts that it holds `count` numbers, and returns them for the caller to free. */
double *get_dataset(const char *path, const char *name, int64_t count);
double get_number(const char *path, const char *object, const char *name);
void assert_text_attribute(const char *path, const char *object, const char *name,
                           const char *expected);

#endif
