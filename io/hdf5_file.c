#include "io/hdf5_file.h"

#include "io/listing.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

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

hid_t hdf5_small_buffers(void) {
  static hid_t properties = H5I_INVALID_HID;
  if (properties < 0) {
    properties = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_buffer(properties, 32 << 10, NULL, NULL);
  }
  return properties;
}

struct phrase hdf5_reason(void) {
  struct phrase reason = {""};
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, reason.text);
  return reason;
}

static bool holds(const void *file, const char *path) {
  return H5Lexists(*(const hid_t *)file, path, H5P_DEFAULT) > 0;
}

bool hdf5_find_beside(struct location *location, const struct location *beside, const char *name) {
  hid_t file = H5I_INVALID_HID;
  if (hdf5_open_file(beside->file, &file) != REC_OK) {
    return false;
  }
  const bool found = location_find_beside(location, beside, name, holds, &file);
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

/* HDF5 says "bad version number" of whatever a later release has added to the format. */
static bool is_too_new(const struct phrase *reason) { return strstr(reason->text, "version"); }

static rec_status refuse_as_too_new(const char *file, const char *dataset,
                                    const struct phrase *reason) {
  return BAD_INPUT("%s%s%s is in a newer version of the HDF5 format than this program's HDF5 "
                   "%d.%d reads (%s); save it without libver='latest', or convert it with a newer "
                   "h5repack --low=0 --high=2 (if that fails, it is damaged)",
                   file, *dataset ? ":" : "", dataset, H5_VERS_MAJOR, H5_VERS_MINOR, reason->text);
}

rec_status hdf5_open_file(const char *path, hid_t *file) {
  *file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
  if (*file < 0) {
    const struct phrase reason = hdf5_reason();
    TRY(is_too_new(&reason) ? refuse_as_too_new(path, "", &reason) : REC_OK);
    return BAD_INPUT("cannot open %s: %s; check that it is whole, and that no program has it open "
                     "for writing",
                     path, reason.text);
  }
  return REC_OK;
}

static herr_t list_dataset(hid_t file, const char *name, const H5L_info_t *link, void *listing) {
  char path[PATH_BYTES];
  snprintf(path, sizeof path, "/%s", name);
  if (link->type != H5L_TYPE_HARD) {
    return 0;
  }
  const hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT);
  if (dataset < 0) {
    const struct phrase reason = hdf5_reason();
    if (is_too_new(&reason)) {
      listing_add(listing, path, NULL);
    }
    return 0;
  }
  const hid_t space = H5Dget_space(dataset);
  struct axes axes = {0};
  axes.ndim = H5Sget_simple_extent_dims(space, (hsize_t *)axes.shape, NULL);
  listing_add(listing, path, &axes);
  for (int i = 0; listing_attribute(listing, i); i++) {
    listing_pass_over(listing, hdf5_read_text(dataset, listing_attribute(listing, i)).text);
  }
  H5Sclose(space);
  H5Dclose(dataset);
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

/* Leaves *dataset negative if the file has none of that name. */
static rec_status open_if_there(hid_t file, const struct location *location, hid_t *dataset) {
  char target[PATH_BYTES] = "";
  const hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
  H5Pset_elink_cb(access, refuse_link, target);
  *dataset = H5Dopen2(file, location->dataset, access);
  const struct phrase reason = hdf5_reason();
  H5Pclose(access);
  if (target[0]) {
    return BAD_INPUT("%s:%s is a link to another file; pass %s itself", location->file,
                     location->dataset, target);
  }
  return *dataset < 0 && is_too_new(&reason) && holds(&file, location->dataset)
             ? refuse_as_too_new(location->file, location->dataset, &reason)
             : REC_OK;
}

/* Brackets may be part of a dataset's name. */
static void mend_name(hid_t file, struct location *location) {
  char name[PATH_BYTES] = "";
  append(name, sizeof name, "%s%s", location->dataset, location->slice.text);
  if (location->slice.text[0] && holds(&file, name)) {
    memcpy(location->dataset, name, sizeof name);
    location->slice.text[0] = '\0';
  }
}

rec_status hdf5_open_dataset(hid_t file, struct location *location, hid_t *dataset) {
  mend_name(file, location);
  TRY(open_if_there(file, location, dataset));
  if (*dataset >= 0) {
    return REC_OK;
  }
  static struct listing listing;
  listing = (struct listing){.location = location};
  H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, list_dataset, &listing);
  TRY(listing_choose(&listing));
  TRY(open_if_there(file, location, dataset));
  return *dataset >= 0
             ? REC_OK
             : BAD_INPUT("cannot open %s:%s; the file is damaged, so copy or save it again",
                         location->file, location->dataset);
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
