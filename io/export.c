#include "io/export.h"

#include "base/grid.h"
#include "io/tables/names.h"

#include <string.h>

const struct format *output_format(const char *name) {
  static const struct {
    const char *endings;
    const struct format *format;
  } formats[] = {{".npy", &npy_format},
                 {".npz", &npz_format},
                 {".nc .nc4 .netcdf .cdf", &netcdf_format},
                 {".fits .fit .fts .fits.gz .fit.gz .fts.gz", &fits_format}};
  for (int i = 0; i < COUNT_OF(formats); i++) {
    if (has_ending(name, formats[i].endings)) {
      return formats[i].format;
    }
  }
  return &hdf5_format;
}

rec_status export_begin(const struct output *output, struct output *own) {
  *own = (struct output){.checkpoint = output->checkpoint};
  return output_reserve(own, output->name);
}

rec_status export_end(const struct output *output, struct output *own) {
  const rec_status status = output_status(output) ? REC_SYSTEM_FAILURE : output_commit(own);
  output_discard(own);
  return status;
}

struct axes grid_of_leader(const struct output *output, const struct item *leader) {
  struct axes grid = {(int)hdf5_read_attribute(output->file, "box", (double[3]){0}, 3), {0}};
  grid.ndim = grid.ndim > 0 ? grid.ndim : leader->axes.ndim;
  memcpy(grid.shape, leader->axes.shape + leader->axes.ndim - grid.ndim,
         sizeof(int64_t) * (size_t)grid.ndim);
  return grid;
}

bool item_is_of_field(const struct item *item) {
  return is_among(item->name.text, " field mean std samples truth ");
}

/* A small map may have the shape of a table or a matrix. */
bool item_is_grid(const struct item *item, const struct axes *grid) {
  const int extra = item->axes.ndim - grid->ndim;
  return extra >= 0 && !item->rows.text[0] &&
         !is_among(item->name.text, " power power_error anisotropy ") &&
         memcmp(item->axes.shape + extra, grid->shape, sizeof(int64_t) * (size_t)grid->ndim) == 0;
}

void each_item(struct output *output, const char *leader,
               void (*visit)(struct output *output, const struct item *item, void *context),
               void *context) {
  H5G_info_t root = {0};
  output_check(output, H5Gget_info(output->file, &root));
  for (hsize_t i = 0; i <= root.nlinks; i++) {
    struct item item = {0};
    append(item.name.text, sizeof item.name.text, "%s", leader);
    if (i > 0) {
      H5Lget_name_by_idx(output->file, ".", H5_INDEX_NAME, H5_ITER_INC, i - 1, item.name.text,
                         sizeof item.name.text, H5P_DEFAULT);
    }
    item.id = i > 0 && strcmp(item.name.text, leader) == 0
                  ? -1
                  : H5Dopen2(output->file, item.name.text, H5P_DEFAULT);
    if (item.id >= 0) {
      const hid_t space = H5Dget_space(item.id);
      item.axes.ndim = H5Sget_simple_extent_dims(space, (hsize_t *)item.axes.shape, NULL);
      item.type = H5Dget_type(item.id);
      item.columns = H5Tget_class(item.type) == H5T_COMPOUND ? H5Tget_nmembers(item.type) : 0;
      item.rows = hdf5_read_text(item.id, "rows");
      visit(output, &item, context);
      H5Tclose(item.type);
      H5Sclose(space);
      H5Dclose(item.id);
    }
  }
}

void *item_piece(struct output *output, const struct item *item, int64_t first, int64_t *cells) {
  static double elements[REC_BLOCK_CELLS];
  const struct axes *axes = &item->axes;
  const int64_t room = (int64_t)(sizeof elements / H5Tget_size(item->type));
  hsize_t start[MOST_AXES];
  hsize_t count[MOST_AXES];
  int64_t stride = *cells = 1;
  for (int i = axes->ndim - 1; i >= 0; stride *= axes->shape[i--]) {
    start[i] = (hsize_t)(first / stride % axes->shape[i]);
    count[i] =
        *cells == stride ? (hsize_t)least(room / *cells, axes->shape[i] - (int64_t)start[i]) : 1;
    *cells *= (int64_t)count[i];
  }
  const hid_t in_file = H5Dget_space(item->id);
  const hid_t in_memory = H5Screate_simple(axes->ndim, count, NULL);
  if (axes->ndim > 0) {
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, count, NULL);
  }
  output_check(output,
               H5Dread(item->id, item->type, in_memory, in_file, hdf5_small_buffers(), elements));
  H5Sclose(in_memory);
  H5Sclose(in_file);
  return elements;
}

void each_piece(struct output *output, const struct item *item,
                void (*take)(void *context, int64_t first, int64_t count, void *elements),
                void *context) {
  const int64_t total = count_cells(&item->axes);
  for (int64_t first = 0, cells = 0; first < total && output_status(output) == REC_OK;
       first += cells) {
    void *elements = item_piece(output, item, first, &cells);
    take(context, first, cells, elements);
  }
}
