/* What a run in progress must keep to go on with the same bits. Each part lists its own state, and
 * one list serves both to save and to load it. Whatever follows from the inputs, such as the tables
 * and the preconditioner, is left out: a resumed run starts as any other, and then loads this over
 * its state. The names and the order of the numbers are part of the file format. */
#ifndef ENGINE_SNAPSHOT_H
#define ENGINE_SNAPSHOT_H

#include "base/archive.h"
#include "engine/workspace.h"

/* Failures are kept in the archive. */
struct snapshot {
  struct archive *archive;
  struct workspace *workspace;
  const char *part; /* the entries are named PART.NAME */
  bool loads;
  bool holds_floats; /* whatever the vectors do, since it was made in mixed precision */
};

/* For an entry that earlier releases did not write. */
bool snapshot_has(const struct snapshot *snapshot, const char *name);

void snapshot_array(const struct snapshot *snapshot, const char *name, double *values,
                    int64_t count);

void snapshot_numbered_array(const struct snapshot *snapshot, const char *name, int number,
                             double *values, int64_t count);

/* One entry for several doubles, given by their addresses. */
#define SNAPSHOT_NUMBERS(snapshot, name, ...)                                                      \
  snapshot_scattered(snapshot, name, (double *[]){__VA_ARGS__},                                    \
                     COUNT_OF(((double *[]){__VA_ARGS__})))
void snapshot_scattered(const struct snapshot *snapshot, const char *name, double *const *places,
                        int count);

/* A whole number from 0 to `most`. Returns what was loaded, or else `value`. */
int64_t snapshot_count(const struct snapshot *snapshot, const char *name, int64_t value,
                       int64_t most);
#define ANY_COUNT (INT64_C(1) << 53)

/* It is saved in its own precision. */
void snapshot_vector(const struct snapshot *snapshot, const char *name,
                     const struct vector *vector);
void snapshot_numbered_vector(const struct snapshot *snapshot, const char *name, int number,
                              const struct vector *vector);

/* When loading: adds the saved vector to this one. */
void snapshot_add_vector(const struct snapshot *snapshot, const char *name,
                         const struct vector *vector);

#endif
