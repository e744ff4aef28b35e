/* An image in a FITS file. Its axes are read in NumPy's order, the reverse of NAXISn. */
#include "io/dataset.h"

#include <fitsio.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static rec_status damaged(const struct dataset *dataset, int status) {
  char reason[FLEN_STATUS];
  fits_get_errstatus(status, reason);
  return BAD_INPUT("cannot read %s: %s; the file is damaged or cut short, so copy or save it again",
                   dataset->label, reason);
}

static struct phrase text_of(fitsfile *file, const char *key) {
  struct phrase phrase = {""};
  fits_read_key(file, TSTRING, key, phrase.text, NULL, &(int){0});
  return phrase;
}

/* Such as CDELT1, or with a second axis CD1_2. */
static struct phrase key_for(const char *stem, int first, int second) {
  struct phrase key = {""};
  append(key.text, sizeof key.text, second ? "%s%d_%d" : "%s%d", stem, first, second);
  return key;
}

static double number_of(fitsfile *file, const char *key, double otherwise) {
  double number = 0;
  return fits_read_key(file, TDOUBLE, key, &number, NULL, &(int){0}) == 0 ? number : otherwise;
}

/* Moves to the first image with data that `name` fits, by EXTNAME or by number from 0; to any if it
 * is NULL. Lists those that it passes. */
static bool find_image(fitsfile *file, const char *name, char *listing, size_t size) {
  int kind = 0;
  for (int unit = 1; fits_movabs_hdu(file, unit, &kind, &(int){0}) == 0; unit++) {
    int ndim = 0;
    if (kind == IMAGE_HDU && fits_get_img_dim(file, &ndim, &(int){0}) == 0 && ndim > 0) {
      const struct phrase own = text_of(file, "EXTNAME");
      if (!name || strcasecmp(name, own.text) == 0 ||
          strcmp(name, key_for("", unit - 1, 0).text) == 0) {
        return true;
      }
      append(listing, size, "%s%d %s", listing[0] ? ", " : "", unit - 1, own.text);
    }
  }
  return false;
}

/* In others, a name such as MASK may mean the opposite of ours. */
static bool is_ours(fitsfile *file) {
  return fits_movabs_hdu(file, 1, NULL, &(int){0}) == 0 && number_of(file, "RECFORM", 0) > 0;
}

static rec_status open_image(struct dataset *dataset,
                             __attribute__((unused)) enum missing missing) {
  int status = 0;
  fitsfile *file = NULL;
  /* Not fits_open_file, which would read brackets and URLs in the name. */
  if (fits_open_diskfile(&file, dataset->location.file, READONLY, &status)) {
    return damaged(dataset, status);
  }
  dataset->handle = file;
  const char *name = dataset->location.dataset + 1;
  char listing[512] = "";
  const bool takes_first =
      dataset->location.is_default && (!is_ours(file) || strcmp(name, "data") == 0);
  if (!find_image(file, takes_first ? NULL : name, listing, sizeof listing)) {
    return BAD_INPUT(
        "%s has no image %s; it has %s; name an image by its EXTNAME or number, as %s:1",
        dataset->label, takes_first ? "with data" : name, listing[0] ? listing : "none",
        dataset->label);
  }
  append(dataset->label, sizeof dataset->label, "%s", takes_first ? "" : ":");
  append(dataset->label, sizeof dataset->label, "%s", takes_first ? "" : name);
  int bits = 0;
  LONGLONG sides[MOST_AXES];
  LONGLONG end = 0;
  fits_get_img_paramll(file, MOST_AXES, &bits, &dataset->stored.ndim, sides, &status);
  fits_get_hduaddrll(file, NULL, NULL, &end, &status);
  if (status || dataset->stored.ndim > MOST_AXES) {
    return damaged(dataset, status ? status : BAD_NAXIS);
  }
  double tile = 1;
  for (int i = 0; i < dataset->stored.ndim; i++) {
    dataset->stored.shape[dataset->stored.ndim - 1 - i] = sides[i];
    tile *= number_of(file, key_for("ZTILE", i + 1, 0).text, 1);
  }
  /* CFITSIO inflates a gzipped file whole, and a compressed image by rows of tiles. */
  char driver[FLEN_FILENAME] = "";
  fits_url_type(file, driver, &status);
  dataset->reading_bytes =
      (1 << 20) + (strcmp(driver, "file://") != 0 ? file->Fptr->logfilesize : 0) +
      (int64_t)fmin(0x1p55,
                    24 * tile * (double)sides[0] / number_of(file, "ZTILE1", (double)sides[0] + 1));
  return REC_OK;
}

static rec_status read_block(struct dataset *dataset, const int64_t *start, const int64_t *count,
                             double *values) {
  int64_t first = 0;
  const int64_t cells = flatten_block(&dataset->stored, start, count, &first);
  int status = 0;
  fits_read_img(dataset->handle, TDOUBLE, first + 1, cells, &(double){NAN}, values, &(int){0},
                &status);
  return status ? damaged(dataset, status) : REC_OK;
}

static void close_image(struct dataset *dataset) {
  if (dataset->handle) {
    fits_close_file(dataset->handle, &(int){0});
  }
}

/* The length of one step along an axis, by a CD matrix, or by CDELT and any PC matrix; 0 if
 * unstated. */
static double step_along(fitsfile *file, int axis, int ndim) {
  double by_cd = 0;
  double by_pc = 0;
  for (int world = 1; world <= ndim; world++) {
    by_cd = hypot(by_cd, number_of(file, key_for("CD", world, axis).text, 0));
    const double turn = number_of(file, key_for("PC", world, axis).text, world == axis);
    by_pc = hypot(by_pc, turn * number_of(file, key_for("CDELT", world, 0).text, 0));
  }
  return by_cd > 0 ? by_cd : by_pc;
}

/* Angles become radians, so that k is the multipole. */
static struct phrase unit_along(fitsfile *file, int axis, double *step) {
  static const struct {
    const char *name;
    double radians;
  } angles[] = {
      {"deg", M_PI / 180}, {"arcmin", M_PI / 10800}, {"arcsec", M_PI / 648000}, {"rad", 1}};
  const struct phrase type = text_of(file, key_for("CTYPE", axis, 0).text);
  struct phrase unit = text_of(file, key_for("CUNIT", axis, 0).text);
  const bool is_celestial =
      strncmp(type.text, "RA--", 4) == 0 || strncmp(type.text, "DEC-", 4) == 0 ||
      strncmp(type.text + 1, "LON", 3) == 0 || strncmp(type.text + 1, "LAT", 3) == 0;
  for (int i = 0; i < COUNT_OF(angles); i++) {
    if (strncasecmp(unit.text, angles[i].name, strlen(angles[i].name)) == 0 ||
        (is_celestial && !unit.text[0])) {
      *step *= angles[i].radians;
      return (struct phrase){"rad"};
    }
  }
  return unit;
}

static void find_box(const struct dataset *dataset, struct stated_box *box) {
  fitsfile *file = dataset->handle;
  while (box->count < 3 && (box->sides[box->count] = number_of(
                                file, key_for("RECBOX", box->count + 1, 0).text, 0)) > 0) {
    box->count++;
  }
  if (box->count > 0) {
    box->origin = (struct phrase){"the keywords RECBOXn"};
    return;
  }
  const int ndim = dataset->stored.ndim;
  struct stated_box found = {.origin = {"the world coordinates"}};
  for (int i = 0; i < ndim && found.count < 3; i++) {
    double step = step_along(file, ndim - i, ndim);
    const struct phrase unit = unit_along(file, ndim - i, &step);
    if (dataset->stored.shape[i] == 1) {
      continue;
    }
    if (step == 0 || !unit.text[0] ||
        (found.count > 0 && strcmp(unit.text, found.unit.text) != 0)) {
      append(box->doubt.text, sizeof box->doubt.text, "%s",
             step == 0 ? "" : "its world coordinates are not all in one stated unit");
      return;
    }
    found.unit = unit;
    found.sides[found.count++] = step * (double)dataset->stored.shape[i];
  }
  *box = found;
}

static bool find_beside(const struct dataset *dataset, const char *name,
                        struct location *location) {
  int unit = 0;
  fits_get_hdu_num(dataset->handle, &unit);
  const bool found =
      unit == 1 && is_ours(dataset->handle) && find_image(dataset->handle, name, (char[2]){""}, 2);
  fits_movabs_hdu(dataset->handle, unit, NULL, &(int){0});
  location_set(location, dataset->location.file, strlen(dataset->location.file), name);
  return found;
}

const struct format fits_format = {.open = open_image,
                                   .read = read_block,
                                   .close = close_image,
                                   .find_box = find_box,
                                   .find_beside = find_beside};
