/* Loading libnetcdf, opening files with it, and finding things in them. */
#ifndef IO_NETCDF_LIBRARY_H
#define IO_NETCDF_LIBRARY_H

#include "io/axes.h"
#include "io/location.h"
#include "io/netcdf/functions.h"

extern const struct netcdf_functions *nc; /* once it is loaded */

/* The first call adds the memory that the library takes to *bytes. */
rec_status netcdf_load(int64_t *bytes);

/* A name for an open file that libnetcdf cannot take for a URL, whatever the user called it. */
struct phrase netcdf_local_name(int descriptor);

/* Opens it to read, and adds what that takes to *bytes. Each success needs a netcdf_close. */
rec_status netcdf_open(const char *path, int *root, int64_t *bytes);
void netcdf_close(int root);

struct variable {
  int group, id;
  char name[NC_MAX_NAME + 1];
  nc_type type;
  size_t element_bytes;
  int attributes;
  struct axes axes;
  int dimensions[MOST_AXES];
};

/* These return false if there is none. Paths start with a slash. */
bool netcdf_find_group(int root, const char *path, int *group);
bool netcdf_find_variable(int root, const char *path, struct variable *variable);
bool netcdf_describe(int group, int id, struct variable *variable);

typedef void (*variable_visitor)(const struct variable *variable, const char *path, void *context);

/* In this group and those below. `path` is the group's, which for the root is empty. */
void netcdf_each_variable(int group, const char *path, variable_visitor visit, void *context);

/* Seeks `name` in the group of the variable at `from`, and then in each one above. */
bool netcdf_find_near(int root, const char *from, const char *name, struct variable *variable,
                      char path[PATH_BYTES]);

/* Empty unless the attribute is text. `id` may be NC_GLOBAL. */
void netcdf_read_text(int group, int id, const char *name, char *text, size_t size);

bool is_numeric(nc_type type);

#endif
