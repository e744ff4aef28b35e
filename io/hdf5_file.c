#include "io/hdf5_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LISTED = 24, LISTING_BYTES = 2048 };

static bool user_waives_locks;

/* HDF5 gives up on a file that it cannot lock. Only the variable overrides every other setting. */
static void turn_off_locks(void) {
  static const char name[] = "HDF5_USE_FILE_LOCKING";
  const char *choice = getenv(name);
  user_waives_locks = choice && (strcmp(choice, "FALSE") == 0 || strcmp(choice, "0") == 0);
  setenv(name, "FALSE", 1);
}

void hdf5_start(void) {
  turn_off_locks();
  H5dont_atexit(); /* its handler crashes on a file that failed to close */
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  register_lzf();
}

/* The innermost record has the cause. One from a system call quotes strerror amid much else. */
static herr_t keep_innermost(unsigned depth, const H5E_error2_t *error, void *reason) {
  static const char quote[] = "error message = '";
  if (depth == 0 && error->desc) {
    const char *system = strstr(error->desc, quote);
    const char *text = system ? system + strlen(quote) : error->desc;
    append(reason, sizeof(struct phrase), "%.*s", (int)strcspn(text, system ? "'" : "\n"), text);
  }
  return 0;
}

struct phrase hdf5_reason(void) {
  struct phrase reason = {""};
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, reason.text);
  return reason;
}

bool hdf5_find_beside(struct location *location, const struct location *beside, const char *name) {
  hid_t file = H5I_INVALID_HID;
  if (hdf5_open_file(beside->file, &file) != REC_OK) {
    return false;
  }
  *location = *beside;
  location->is_default = false;
  strrchr(location->dataset, '/')[1] = '\0';
  append(location->dataset, sizeof location->dataset, "%s", name);
  if (H5Lexists(file, location->dataset, H5P_DEFAULT) <= 0) {
    location_set(location, beside->file, strlen(beside->file), name);
  }
  const bool found = H5Lexists(file, location->dataset, H5P_DEFAULT) > 0;
  H5Fclose(file);
  return found;
}

bool is_hdf5_file(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode) && H5Fis_hdf5(path) > 0;
}

rec_status hdf5_lock_to_read(const char *path, FILE **lock) {
  *lock = user_waives_locks ? NULL : fopen(path, "rbe");
  if (*lock && flock(fileno(*lock), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return BAD_INPUT("another program has %s open for writing; close it there, or wait for that "
                     "program to end",
                     path);
  }
  return REC_OK;
}

rec_status hdf5_open_file(const char *path, hid_t *file) {
  *file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
  if (*file < 0) {
    return BAD_INPUT("cannot open %s: %s; check that it is whole, and that no program has it open "
                     "for writing",
                     path, hdf5_reason().text);
  }
  return REC_OK;
}

struct listing {
  int count, grids;
  const char *wanted; /* the default's name, which counts in any group */
  char text[LISTING_BYTES], grid[PATH_BYTES];
};

/* A dataset that has a meaning of its own stands in for no other. */
static bool is_plausible_grid(const char *path, const hsize_t *shape, int ndim) {
  static const char *const taken[] = {"data",  "sigma", "variance", "exposure", "mask",
                                      "power", "truth", "field",    "box"};
  const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
  int long_axes = 0;
  for (int i = 0; i < ndim; i++) {
    long_axes += shape[i] > 1;
  }
  for (int i = 0; i < COUNT_OF(taken); i++) {
    long_axes *= strcmp(name, taken[i]) != 0;
  }
  return long_axes >= 2 && path[0] != '#'; /* MATLAB's #refs# */
}

static herr_t list_dataset(hid_t file, const char *name, const H5L_info_t *link, void *context) {
  struct listing *listing = context;
  const hid_t dataset = link->type == H5L_TYPE_HARD ? H5Dopen2(file, name, H5P_DEFAULT) : -1;
  if (dataset < 0) {
    return 0;
  }
  const hid_t space = H5Dget_space(dataset);
  hsize_t shape[H5S_MAX_RANK];
  const int ndim = H5Sget_simple_extent_dims(space, shape, NULL);
  H5Sclose(space);
  H5Dclose(dataset);
  const char *slash = strrchr(name, '/');
  if (is_plausible_grid(name, shape, ndim) || (slash && strcmp(slash, listing->wanted) == 0)) {
    listing->grids++;
    snprintf(listing->grid, sizeof listing->grid, "/%s", name);
  }
  if (listing->count >= MOST_LISTED) {
    append(listing->text, sizeof listing->text, "%s",
           listing->count++ == MOST_LISTED ? " and more" : "");
    return 0;
  }
  append(listing->text, sizeof listing->text, "%s/%s (%s)", listing->count++ ? ", " : "", name,
         ndim > 0 ? integers_text((const int64_t *)shape, ndim, "x").text : "scalar");
  return 0;
}

/* A link could lead to a file that the user never named, and that the output then replaces. */
static herr_t refuse_link(__attribute__((unused)) const char *parent_file,
                          __attribute__((unused)) const char *parent_group, const char *child_file,
                          const char *child_object, __attribute__((unused)) unsigned *flags,
                          __attribute__((unused)) hid_t file_access, void *target) {
  append(target, PATH_BYTES, "%s:%s", child_file, child_object);
  return -1;
}

rec_status hdf5_open_dataset(hid_t file, struct location *location, hid_t access, hid_t *dataset) {
  char target[PATH_BYTES] = "";
  H5Pset_elink_cb(access, refuse_link, target);
  *dataset = H5Dopen2(file, location->dataset, access);
  H5Pset_elink_cb(access, NULL, NULL);
  if (*dataset >= 0) {
    return REC_OK;
  }
  if (target[0]) {
    return BAD_INPUT("%s:%s is a link to another file; pass %s itself", location->file,
                     location->dataset, target);
  }
  struct listing listing = {.wanted = location->dataset};
  H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, list_dataset, &listing);
  if (location->is_default && listing.grids == 1 &&
      (*dataset = H5Dopen2(file, listing.grid, access)) >= 0) {
    memcpy(location->dataset, listing.grid, sizeof listing.grid);
    return REC_OK;
  }
  return BAD_INPUT("%s has no dataset %s; it has %s; name the one to use as %s:DATASET",
                   location->file, location->dataset, listing.count ? listing.text : "none",
                   location->file);
}

int64_t hdf5_read_attribute(hid_t object, const char *name, double *numbers, int most) {
  if (H5Aexists(object, name) <= 0) {
    return 0;
  }
  const hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
  const hid_t space = H5Aget_space(attribute);
  const hssize_t count = H5Sget_simple_extent_npoints(space);
  const bool good =
      count > most || (count > 0 && H5Aread(attribute, H5T_NATIVE_DOUBLE, numbers) >= 0);
  H5Sclose(space);
  H5Aclose(attribute);
  return good ? count : -1;
}

struct phrase hdf5_read_text(hid_t object, const char *name) {
  struct phrase phrase = {""};
  if (H5Aexists(object, name) <= 0) {
    return phrase;
  }
  const hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
  const hid_t space = H5Aget_space(attribute);
  const hid_t type = H5Aget_type(attribute);
  const bool is_text = H5Tget_class(type) == H5T_STRING && H5Sget_simple_extent_npoints(space) == 1;
  char *text = NULL;
  if (is_text && H5Tis_variable_str(type) > 0 && H5Aread(attribute, type, (void *)&text) >= 0 &&
      text) {
    append(phrase.text, sizeof phrase.text, "%s", text);
    H5free_memory(text);
  } else if (is_text && H5Tis_variable_str(type) == 0 && H5Tget_size(type) < sizeof phrase.text) {
    H5Aread(attribute, type, phrase.text);
  }
  H5Tclose(type);
  H5Sclose(space);
  H5Aclose(attribute);
  return phrase;
}
