/* The functions of libzip that its module hands over, without their prefix zip_. */
#ifndef IO_NPZ_FUNCTIONS_H
#define IO_NPZ_FUNCTIONS_H

#include <zip.h>

/* clang-format off */
#define ZIP_FUNCTIONS(X) \
  X(open) X(close) X(discard) X(strerror) X(get_num_entries) X(name_locate) X(stat_index) \
  X(fopen_index) X(fread) X(fclose) \
  X(source_function) X(source_free) X(file_add) X(set_file_compression)
/* clang-format on */

struct zip_functions {
#define MEMBER(name) __typeof__(zip_##name) *(name);
  ZIP_FUNCTIONS(MEMBER)
#undef MEMBER
};

#endif
