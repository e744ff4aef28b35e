#include "io/fits/placement.h"

#include <math.h>

struct world_keys {
  const char *type, *unit; /* the second may be NULL */
  double pixel, value, step;
};

static void write_axis(fitsfile *file, int number, const struct world_keys *keys, int *status) {
  fits_update_key_str(file, key_for("CTYPE", number, 0).text, keys->type, NULL, status);
  if (keys->unit) {
    fits_update_key_str(file, key_for("CUNIT", number, 0).text, keys->unit, NULL, status);
  }
  fits_update_key_dbl(file, key_for("CRPIX", number, 0).text, keys->pixel, -17, NULL, status);
  fits_update_key_dbl(file, key_for("CRVAL", number, 0).text, keys->value, -17, NULL, status);
  fits_update_key_dbl(file, key_for("CDELT", number, 0).text, keys->step, -17, NULL, status);
}

/* Pixel 1 is the centre of the first cell, so the origin is at pixel 1/2. Linear axes get no CUNIT:
 * to FITS, the h of Mpc/h is an hour. */
void write_placement(fitsfile *file, hid_t root, const struct axes *grid, int *status) {
  static const char *const linear_types[] = {"X", "Y", "Z"};
  static const char *const sky_types[] = {"RA---TAN", "DEC--TAN"};
  double origin[3];
  double box[3];
  double centre[2];
  if (hdf5_read_attribute(root, "origin", origin, 3) != grid->ndim ||
      hdf5_read_attribute(root, "box", box, 3) != grid->ndim) {
    return;
  }
  const bool is_of_sky = grid->ndim == 2 && hdf5_read_attribute(root, "centre", centre, 2) == 2;
  for (int i = 0; i < grid->ndim && i < COUNT_OF(box); i++) {
    const int axis = grid->ndim - 1 - i;
    const double step = box[axis] / (double)grid->shape[axis];
    const struct world_keys keys =
        is_of_sky ? (struct world_keys){sky_types[i], "deg", 0.5 - origin[axis] / step, centre[i],
                                        step * 180 / M_PI}
                  : (struct world_keys){linear_types[i], NULL, 0.5, origin[axis], step};
    write_axis(file, i + 1, &keys, status);
  }
  if (is_of_sky) { /* at the north pole the default is 0, which would turn the map round */
    fits_update_key_dbl(file, "LONPOLE", 180, -17, NULL, status);
  }
}
