/* A numeric HDF5 dataset, as h5py, netCDF-4, MATLAB and 21cmFAST write them. */
#include "io/hdf5_box.h"
#include "io/hdf5_chunks.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Measured upper bounds on HDF5's own bookkeeping. */
enum {
  BYTES_PER_SELECTED_CHUNK = 8192,
  BYTES_PER_INDEXED_CHUNK = 512,
  MOST_INDEX_BYTES = 96 << 20
};
enum { SLOTS_PER_CHUNK = 16, MOST_SLOTS = 1 << 24 };

static rec_status check_type(const struct dataset *dataset) {
  const hid_t type = H5Dget_type(dataset->id);
  const H5T_class_t class = H5Tget_class(type);
  H5Tclose(type);
  if (class == H5T_FLOAT || class == H5T_INTEGER || class == H5T_ENUM) {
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

static rec_status read_declared_gaps(struct dataset *dataset, bool is_single) {
  static const char *const names[] = {"_FillValue", "missing_value"};
  for (int i = 0; i < COUNT_OF(names); i++) {
    const int room = MOST_DECLARED - dataset->gaps.count;
    double values[MOST_DECLARED];
    const int64_t count = hdf5_read_attribute(dataset->id, names[i], values, room);
    if (count < 0 || count > room) {
      return BAD_INPUT("%s: its attribute %s is not a few numbers; correct or remove it",
                       dataset->label, names[i]);
    }
    /* An attribute is often a double where the cells hold its rounded value. */
    for (int j = 0; j < count; j++) {
      gaps_add_marker(&dataset->gaps, is_single ? (float)values[j] : values[j], names[i]);
    }
  }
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
    gaps_add_marker(gaps, gaps->chosen_fill, NULL);
    gaps->has_chosen_fill = time != H5D_FILL_TIME_NEVER;
  }
  /* A writer that left out whole chunks may have left parts of others too, which hold zeros. */
  if (!gaps->has_chosen_fill && dataset->chunks.all > 0) {
    gaps_add_marker(gaps, 0, NULL);
  }
}

static rec_status read_conventions(struct dataset *dataset, hid_t creation, enum missing missing) {
  const hid_t type = H5Dget_type(dataset->id);
  const bool is_single = H5Tget_class(type) == H5T_FLOAT && H5Tget_size(type) == sizeof(float);
  dataset->gaps.is_bytes = H5Tget_size(type) == 1;
  dataset->gaps.missing = missing;
  H5Tclose(type);
  TRY(missing == MISSING_NONE ? REC_OK : read_declared_gaps(dataset, is_single));
  read_fill_value(dataset, creation);

  const int64_t scales = hdf5_read_attribute(dataset->id, "scale_factor", &dataset->scale, 1);
  const int64_t offsets = hdf5_read_attribute(dataset->id, "add_offset", &dataset->offset, 1);
  if (scales < 0 || scales > 1 || offsets < 0 || offsets > 1) {
    return BAD_INPUT("%s: its attribute scale_factor or add_offset is not one number; correct or "
                     "remove it",
                     dataset->label);
  }
  return REC_OK;
}

/* Blocks come in C order, so a cache of one layer of chunks decodes each chunk once. */
static void size_chunk_cache(struct dataset *dataset, hid_t creation, hid_t access) {
  hsize_t chunk[H5S_MAX_RANK];
  if (H5Pget_layout(creation) != H5D_CHUNKED || H5Pget_chunk(creation, H5S_MAX_RANK, chunk) < 1) {
    return;
  }
  const hid_t type = H5Dget_type(dataset->id);
  double chunk_bytes = (double)H5Tget_size(type);
  H5Tclose(type);
  double in_layer = 1;
  double in_all = 1;
  double in_block = 1;
  double block_room = REC_BLOCK_CELLS;
  for (int i = dataset->stored.ndim - 1; i >= 0; i--) {
    const double side = fmax(1, (double)dataset->stored.shape[i]);
    const double along = ceil(side / (double)chunk[i]);
    chunk_bytes *= (double)chunk[i];
    in_layer = in_all;
    in_all *= along;
    in_block *= fmin(along, 1 + ceil((fmax(1, floor(block_room)) - 1) / (double)chunk[i]));
    block_room /= side;
  }
  const double slots = fmin(SLOTS_PER_CHUNK * in_layer, MOST_SLOTS) + 1;
  const double cache_bytes = fmin(in_layer * chunk_bytes, 0x1p56);
  H5Pset_chunk_cache(access, (size_t)slots, (size_t)cache_bytes, 0);
  /* Decoding grows its buffer by doubling, which leaves gaps in the heap. */
  const double waste = H5Pget_nfilters(creation) > 0 ? cache_bytes / 2 + 2 * chunk_bytes : 0;
  const double bytes = cache_bytes + chunk_bytes + waste + slots * sizeof(void *) +
                       (in_block * BYTES_PER_SELECTED_CHUNK) + in_layer * BYTES_PER_INDEXED_CHUNK +
                       fmin(in_all * BYTES_PER_INDEXED_CHUNK, MOST_INDEX_BYTES);
  dataset->reading_bytes = (int64_t)fmin(bytes, 0x1p58);
}

static rec_status inspect(struct dataset *dataset, hid_t access, enum missing missing) {
  TRY(hdf5_open_dataset(dataset->file, &dataset->location, access, &dataset->id));
  append(dataset->label, sizeof dataset->label, ":%s", dataset->location.dataset);
  TRY(check_type(dataset));
  read_shape(dataset);
  const hid_t creation = H5Dget_create_plist(dataset->id);
  rec_status status = check_storage(dataset, creation);
  if (status == REC_OK) {
    size_chunk_cache(dataset, creation, access);
    status = chunks_inspect(dataset, creation);
  }
  status = status ? status : read_conventions(dataset, creation, missing);
  H5Pclose(creation);
  TRY(status);
  /* The cache is fixed when a dataset is opened. */
  H5Dclose(dataset->id);
  return hdf5_open_dataset(dataset->file, &dataset->location, access, &dataset->id);
}

static rec_status open_dataset(struct dataset *dataset, enum missing missing) {
  TRY(hdf5_lock_to_read(dataset->location.file, &dataset->lock));
  TRY(hdf5_open_file(dataset->location.file, &dataset->file));
  const hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
  const rec_status status = inspect(dataset, access, missing);
  H5Pclose(access);
  return status;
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
  const rec_status status = dataset->chunks.all > 0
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
  return hdf5_find_beside(location, &dataset->location, name) &&
         strcmp(location->dataset, dataset->location.dataset) != 0;
}

const struct format hdf5_format = {.open = open_dataset,
                                   .read = read_block,
                                   .close = close_dataset,
                                   .find_box = hdf5_find_box,
                                   .find_beside = find_beside};
