/* An image in a FITS file. Its axes are read in NumPy's order, the reverse of NAXISn. */
#include "io/fits/coordinates.h"
#include "io/fits/geometry.h"
#include "io/fits/tiles.h"
#include "io/fits/units.h"
#include "io/tables/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { WCS_MODULE_BYTES = 2 << 20 }; /* with wcslib, and a header as it parses it */

static rec_status open_image(struct dataset *dataset,
                             __attribute__((unused)) enum missing missing) {
  struct image *image = dataset->handle = calloc(1, sizeof *image);
  if (!image) {
    return NO_MEMORY(dataset->label);
  }
  TRY(open_fits(dataset, &image->file));
  TRY(choose_image(image->file, dataset));
  int status = 0;
  LONGLONG sides[MOST_AXES];
  fits_get_img_paramll(image->file, MOST_AXES, &(int){0}, &dataset->stored.ndim, sides, &status);
  if (status || dataset->stored.ndim > MOST_AXES) {
    return fits_failure(dataset, status ? status : BAD_NAXIS);
  }
  bool has_coordinates = false;
  for (int i = 0; i < dataset->stored.ndim; i++) {
    dataset->stored.shape[dataset->stored.ndim - 1 - i] = sides[i];
    has_coordinates = has_coordinates || states_step(image->file, i + 1);
  }
  dataset->unit = header_text(image->file, "BUNIT");
  dataset->reading_bytes =
      fits_reading_bytes(image->file) + (has_coordinates ? WCS_MODULE_BYTES : 0);
  return tiles_inspect(dataset);
}

static rec_status read_block(struct dataset *dataset, const int64_t *start, const int64_t *count,
                             double *values) {
  const struct image *image = dataset->handle;
  int64_t first = 0;
  const int64_t cells = flatten_block(&dataset->stored, start, count, &first);
  if (image->tiles.axis >= 0) {
    return tiles_read(dataset, first, cells, values);
  }
  int status = 0;
  fits_read_img(image->file, TDOUBLE, first + 1, cells, &(double){NAN}, values, &(int){0}, &status);
  return status ? fits_failure(dataset, status) : REC_OK;
}

static void close_image(struct dataset *dataset) {
  struct image *image = dataset->handle;
  if (image && image->file) {
    fits_close_file(image->file, &(int){0});
    free(image->tiles.layer);
  }
  free(image);
  dataset->handle = NULL;
}

static int unit_number(const struct dataset *dataset) {
  return fits_get_hdu_num(file_of(dataset), &(int){0}) - 1;
}

/* In others' files, a name such as MASK may mean the opposite of ours. */
static bool find_beside(const struct dataset *dataset, const char *name,
                        struct location *location) {
  fitsfile *file = file_of(dataset);
  const int own = unit_number(dataset);
  struct unit unit;
  const bool is_data = own == 0 || strncasecmp(dataset->location.dataset, "/data_", 6) == 0;
  const bool found = is_data && is_our_file(file) && find_unit(file, HOLDS_IMAGE, name, &unit);
  unit_at(file, own, &unit);
  location_set(location, dataset->location.file, strlen(dataset->location.file), name);
  return found;
}

/* The data may be their own truth or start, or another set's. As anything else, the user must name
 * them. */
static rec_status check_beside_data(const struct dataset *data, const struct dataset *other) {
  const char *role = other->location.dataset + 1;
  bool is_data = is_same_file(data->location.file, other->location.file) &&
                 unit_number(data) == unit_number(other);
  for (int number = 1; number <= data->stored.ndim; number++) {
    is_data = is_data && range_along(data, number).start == range_along(other, number).start;
  }
  if (is_data && other->location.is_default && !is_among(role, " data truth field ")) {
    return BAD_INPUT("%s has no image that is sure to be the %s, and image %d is the data; it has "
                     "%s; give another file, or name an image by its EXTNAME or number, as %s:1",
                     other->location.file, role, unit_number(data), list_units(file_of(data)).text,
                     other->location.file);
  }
  return fits_check_aligned(data, other);
}

const struct format fits_format = {.open = open_image,
                                   .read = read_block,
                                   .close = close_image,
                                   .find_box = fits_find_box,
                                   .find_beside = find_beside,
                                   .check_aligned = check_beside_data};
