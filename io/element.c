#include "io/element.h"

#include "base/error.h"

#include <hdf5.h>
#include <string.h>

bool element_parse(const char *text, struct element *element) {
  static const char *const names[][2] = {
      {"f2", "float16"}, {"f4", "float32"}, {"f4", "single"}, {"f8", "float64"}, {"f8", "double"},
      {"i1", "int8"},    {"i2", "int16"},   {"i4", "int32"},  {"i8", "int64"},   {"u1", "uint8"},
      {"u2", "uint16"},  {"u4", "uint32"},  {"u8", "uint64"}, {"b1", "bool"}};
  *element = (struct element){.order = '='};
  if (*text && strchr("<>|=", *text)) {
    element->order = *text++;
  }
  for (int i = 0; i < COUNT_OF(names); i++) {
    if (strcmp(text, names[i][0]) == 0 || strcmp(text, names[i][1]) == 0) {
      element->kind = names[i][0][0];
      element->bytes = names[i][0][1] - '0';
    }
  }
  return element->bytes > 0;
}

static hid_t hdf5_type_of(const struct element *element) {
  const bool is_float = element->kind == 'f';
  const hid_t type = H5Tcopy(!is_float ? (element->kind == 'i' ? H5T_NATIVE_INT8 : H5T_NATIVE_UINT8)
                             : element->bytes == 8 ? H5T_NATIVE_DOUBLE
                                                   : H5T_NATIVE_FLOAT);
  if (is_float && element->bytes == 2) {
    H5Tset_fields(type, 15, 10, 5, 0, 10);
    H5Tset_ebias(type, 15);
  }
  H5Tset_size(type, (size_t)element->bytes);
  H5Tset_precision(type, 8 * (size_t)element->bytes);
  if (element->order == '<' || element->order == '>') {
    H5Tset_order(type, element->order == '>' ? H5T_ORDER_BE : H5T_ORDER_LE);
  }
  return type;
}

/* HDF5 converts them all, half precision too. */
bool element_widen(const struct element *element, int64_t count, double *values) {
  const hid_t type = hdf5_type_of(element);
  const herr_t result =
      H5Tconvert(type, H5T_NATIVE_DOUBLE, (size_t)count, values, NULL, H5P_DEFAULT);
  H5Tclose(type);
  return result >= 0;
}
