/* A numeric HDF5 dataset, as h5py, MATLAB and 21cmFAST write them. */
#include "io/chunk_cache.h"
#include "io/complex.h"
#include "io/conventions.h"
#include "io/hdf5_arrays.h"
#include "io/hdf5_attributes.h"
#include "io/hdf5_chunks.h"
#include "io/hdf5_complex.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static rec_status read_type(struct dataset *dataset) {
  const hid_t type = H5Dget_type(dataset->id);
  const H5T_class_t class = H5Tget_class(type);
  dataset->element.kind = (char)(class == H5T_FLOAT                  ? 'f'
                                 : H5Tget_sign(type) == H5T_SGN_NONE ? 'u'
                                                                     : 'i');
  dataset->element.bytes = (int)H5Tget_size(type);
  const int part_bytes = hdf5_complex_part_bytes(type);
  H5Tclose(type);
  if (part_bytes > 0) {
    dataset->element = (struct element){'=', 'f', part_bytes};
    return dataset_accept_complex(dataset);
  }
  if (is_number_class(class) || (class == H5T_COMPOUND && dataset->takes_records)) {
    return REC_OK;
  }
  const char *kind = class == H5T_STRING ? "text" : "something other than numbers";
  return BAD_INPUT("%s holds %s; save it as real numbers", dataset->label,
                   class == H5T_COMPOUND ? "complex numbers or records" : kind);
}

static void read_shape(struct dataset *dataset) {
  const hid_t space = H5Dget_space(dataset->id);
  hsize_t shape[H5S_MAX_RANK];
  dataset->stored.ndim = H5Sget_simple_extent_dims(space, shape, NULL);
  if (H5Sget_simple_extent_type(space) == H5S_NULL) {
    shape[dataset->stored.ndim++] = 0;
  }
  H5Sclose(space);
  for (int i = 0; i < dataset->stored.ndim; i++) {
    dataset->stored.shape[i] = shape[i] > INT64_MAX ? INT64_MAX : (int64_t)shape[i];
  }
  dataset->is_transposed = H5Aexists(dataset->id, "MATLAB_class") > 0;
}

/* HDF5 reads absent storage as zeros, without complaint. */
static rec_status check_storage(struct dataset *dataset, hid_t creation) {
  if (H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0) {
    return BAD_INPUT("%s is stored in other files, which may be missing unnoticed; copy its values "
                     "into an ordinary dataset",
                     dataset->label);
  }
  for (int i = 0; i < H5Pget_nfilters(creation); i++) {
    char name[64] = "";
    const H5Z_filter_t filter =
        H5Pget_filter2(creation, (unsigned)i, NULL, NULL, NULL, sizeof name, name, NULL);
    if (H5Zfilter_avail(filter) <= 0) {
      return BAD_INPUT("%s is compressed with %s (filter %d), which this HDF5 cannot decode; save "
                       "it with gzip or uncompressed",
                       dataset->label, name[0] ? name : "a plugin", (int)filter);
    }
  }
  dataset->is_written = H5Dget_storage_size(dataset->id) > 0;
  return REC_OK;
}

static void read_fill_value(struct dataset *dataset, hid_t creation) {
  struct gaps *gaps = &dataset->gaps;
  H5D_fill_value_t kind = H5D_FILL_VALUE_UNDEFINED;
  H5D_fill_time_t time = H5D_FILL_TIME_NEVER;
  H5Pfill_value_defined(creation, &kind);
  H5Pget_fill_time(creation, &time);
  if (kind == H5D_FILL_VALUE_USER_DEFINED &&
      H5Pget_fill_value(creation, H5T_NATIVE_DOUBLE, &gaps->chosen_fill) >= 0) {
    gaps->chosen_fill = as_unsigned(dataset, gaps->chosen_fill);
    gaps_add_marker(gaps, gaps->chosen_fill, NULL);
    gaps->has_chosen_fill = time != H5D_FILL_TIME_NEVER;
  }
  /* A writer that left out whole chunks may have left parts of others too, which hold zeros. */
  if (!gaps->has_chosen_fill && dataset->chunks.all > 0) {
    gaps_add_marker(gaps, 0, NULL);
  }
}

static rec_status inspect(struct dataset *dataset, hid_t creation, enum missing missing) {
  TRY(read_type(dataset));
  read_shape(dataset);
  TRY(check_storage(dataset, creation));
  TRY(chunks_inspect(dataset, creation));
  TRY(conventions_read(dataset, missing));
  read_fill_value(dataset, creation);
  return REC_OK;
}

static rec_status open_dataset(struct dataset *dataset, enum missing missing) {
  TRY(hdf5_lock_to_read(dataset->location.file, &dataset->lock));
  TRY(hdf5_open_file(dataset->location.file, &dataset->file));
  TRY(hdf5_open_dataset(dataset->file, &dataset->location, &dataset->id));
  append(dataset->label, sizeof dataset->label, ":%s", dataset->location.dataset);
  const hid_t creation = H5Dget_create_plist(dataset->id);
  const rec_status status = inspect(dataset, creation, missing);
  H5Pclose(creation);
  return status;
}

/* The cache is fixed when a dataset is opened. */
static rec_status reopen_with_cache(struct dataset *dataset) {
  int64_t chunk[MOST_AXES];
  const hid_t creation = H5Dget_create_plist(dataset->id);
  const bool is_chunked = H5Pget_layout(creation) == H5D_CHUNKED &&
                          H5Pget_chunk(creation, MOST_AXES, (hsize_t *)chunk) > 0;
  const bool is_encoded = H5Pget_nfilters(creation) > 0;
  H5Pclose(creation);
  if (!is_chunked) {
    return REC_OK;
  }
  const struct chunk_cache cache = plan_chunk_cache(dataset, chunk, is_encoded);
  const hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
  H5Pset_chunk_cache(access, cache.slots, cache.bytes, 0);
  H5Dclose(dataset->id);
  dataset->id = H5Dopen2(dataset->file, dataset->location.dataset, access);
  H5Pclose(access);
  return dataset->id < 0 ? NO_MEMORY(dataset->label) : REC_OK;
}

static void close_dataset(struct dataset *dataset) {
  if (dataset->id > 0) {
    H5Dclose(dataset->id);
  }
  if (dataset->file > 0) {
    H5Fclose(dataset->file);
  }
  if (dataset->lock) {
    fclose(dataset->lock);
  }
  dataset->id = dataset->file = 0;
  dataset->lock = NULL;
  free(dataset->chunks.is_written);
  dataset->chunks.is_written = NULL;
}

static rec_status read_block(struct dataset *dataset, const int64_t *start, const int64_t *count,
                             double *values) {
  if (!dataset->is_written) {
    return BAD_INPUT("%s was created but never written; save its values", dataset->label);
  }
  const rec_status status = dataset->is_complex ? hdf5_read_complex(dataset, start, count, values)
                            : dataset->chunks.all > 0
                                ? chunks_read(dataset, start, count, values)
                                : transfer_block(dataset->id, start, count, values, NULL);
  if (status != REC_OK && status != REC_NO_MEMORY) {
    return BAD_INPUT("cannot read %s: %s; the file is damaged, so copy or save it again",
                     dataset->label, rec_error());
  }
  return status;
}

static bool find_beside(const struct dataset *dataset, const char *name,
                        struct location *location) {
  return hdf5_find_beside(location, &dataset->location, name);
}

const struct format hdf5_format = {.open = open_dataset,
                                   .read = read_block,
                                   .close = close_dataset,
                                   .prepare = reopen_with_cache,
                                   .find_beside = find_beside,
                                   .numbers = hdf5_numbers,
                                   .text = hdf5_text,
                                   .name_axis = hdf5_name_axis,
                                   .list = hdf5_list_arrays};
