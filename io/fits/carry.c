#include "io/fits/carry.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SIP_ORDER = 9 };

static bool is_of_coordinates(char *card) {
  static const char *const starts[] = {"REST", "SPECSYS", "VELREF", "A_", "B_", "AP_", "BP_"};
  for (int i = 0; i < COUNT_OF(starts); i++) {
    if (strncmp(card, starts[i], strlen(starts[i])) == 0) {
      return true;
    }
  }
  const int class = fits_get_keyclass(card);
  return class == TYP_WCS_KEY || class == TYP_REFSYS_KEY;
}

/* As CTYPE3, CRVAL3A, PC1_3 and PV3_1 are of axis 3. */
static bool is_of_axis(char *card, int number) {
  char *end = NULL;
  const size_t letters = strspn(card, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  const long first = strtol(card + letters, &end, 10);
  const bool is_matrix = letters == 2 && (card[0] == 'C' || card[1] == 'C');
  if (is_matrix && *end != '_') { /* the old PC001003 */
    return first / 1000 == number || first % 1000 == number;
  }
  return fits_get_keyclass(card) == TYP_WCS_KEY &&
         (first == number || (is_matrix && strtol(end + 1, NULL, 10) == number));
}

/* The axis of the components is none of the output's. Unless it was the header's last, it keeps its
 * place in the matrices. */
static bool is_of_layers(char *card, const struct dataset *origin) {
  if (!origin->is_layer) {
    return false;
  }
  const bool is_last = origin->layer_axis == 0;
  return (is_last && strncmp(card, "WCSAXES", 7) == 0) ||
         (is_of_axis(card, origin->stored.ndim - origin->layer_axis) &&
          (is_last || strncmp(card, "CTYPE", 5) == 0));
}

/* One of a header's descriptions, as it is being changed. */
struct description {
  fitsfile *file;
  int *status;
  char letter[2]; /* that ends its keywords; none for the main one */
};

static PRINTF_LIKE(2) struct phrase
    key_of(const struct description *description, const char *format, ...) {
  struct phrase key;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(key.text, sizeof key.text, format, arguments);
  va_end(arguments);
  append(key.text, sizeof key.text, "%s", description->letter);
  return key;
}

static void set(const struct description *description, struct phrase key, double value) {
  fits_update_key_dbl(description->file, key.text, value, -17, NULL, description->status);
}

/* Returns whether the keyword is there. */
static bool scale(const struct description *description, struct phrase key, double factor) {
  const double value = header_number(description->file, key.text, NAN);
  if (!isnan(value) && factor != 1) {
    set(description, key, value * factor);
  }
  return !isnan(value);
}

/* In the standard's spelling, or in either older one. */
static bool scale_element(const struct description *description, const char *matrix, int row,
                          int column, double factor) {
  return scale(description, key_of(description, "%s%d_%d", matrix, row, column), factor) ||
         scale(description, key_of(description, "%s%02d_%02d", matrix, row, column), factor) ||
         scale(description, key_of(description, "%s%03d%03d", matrix, row, column), factor);
}

static bool has_matrix(const struct description *description, const char *matrix, int ndim) {
  bool found = false;
  for (int i = 0; i < ndim * ndim && !found; i++) {
    found = scale_element(description, matrix, 1 + i / ndim, 1 + i % ndim, 1);
  }
  return found;
}

/* CDELT scales a row of a PC matrix, and a step scales a column. */
static void scale_axis(const struct description *description, int axis, int ndim, double step) {
  const bool has_pc = has_matrix(description, "PC", ndim);
  for (int row = 1; row <= ndim; row++) {
    scale_element(description, "CD", row, axis, step);
    if (!scale_element(description, "PC", row, axis, step) && has_pc && row == axis) {
      set(description, key_of(description, "PC%d_%d", row, axis), step);
    }
  }
  if (!has_pc) {
    scale(description, key_of(description, "CDELT%d", axis), step);
  }
}

static void follow_slice(const struct description *description, const struct dataset *origin) {
  const int ndim = origin->stored.ndim - is_layer_axis(origin, 0);
  for (int axis = 1; axis <= ndim; axis++) {
    const struct range range = range_along(origin, axis);
    const struct phrase reference = key_of(description, "CRPIX%d", axis);
    const bool is_stated = scale(description, reference, 1) ||
                           scale(description, key_of(description, "CDELT%d", axis), 1) ||
                           has_matrix(description, "CD", ndim) ||
                           has_matrix(description, "PC", ndim);
    if (is_stated && (range.start != 0 || range.step != 1)) {
      const double pixel = header_number(description->file, reference.text, 0);
      set(description, reference, 1 + (pixel - 1 - (double)range.start) / (double)range.step);
      scale_axis(description, axis, ndim, (double)range.step);
    }
  }
}

/* SIP's polynomials take pixels and give pixels. */
static void scale_distortion(const struct description *description, const struct dataset *origin) {
  static const char *const names[] = {"A", "B", "AP", "BP"};
  const double steps[] = {(double)range_along(origin, 1).step, (double)range_along(origin, 2).step};
  for (int i = 0; i < COUNT_OF(names); i++) {
    const double order =
        fmin(MOST_SIP_ORDER,
             header_number(description->file, key_of(description, "%s_ORDER", names[i]).text, 0));
    for (int p = 0; p <= order; p++) {
      for (int q = 0; p + q <= order; q++) {
        scale(description, key_of(description, "%s_%d_%d", names[i], p, q),
              pow(steps[0], p) * pow(steps[1], q) / steps[i % 2]);
      }
    }
  }
}

void carry_coordinates(fitsfile *file, const struct dataset *origin, int *status) {
  int cards = 0;
  fits_get_hdrspace(file_of(origin), &cards, NULL, status);
  for (int i = 1; i <= cards; i++) {
    char card[FLEN_CARD] = "";
    fits_read_record(file_of(origin), i, card, status);
    if (is_of_coordinates(card) && !is_of_layers(card, origin)) {
      fits_write_record(file, card, status);
    }
  }
  if (!origin->is_sliced) {
    return;
  }
  struct description description = {file, status, ""};
  follow_slice(&description, origin);
  scale_distortion(&description, origin);
  for (description.letter[0] = 'A'; description.letter[0] <= 'Z'; description.letter[0]++) {
    follow_slice(&description, origin);
  }
}
