#include "io/fits/tiles.h"

#include "base/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char remedy[] = "save it uncompressed, as with astropy's ImageHDU";

/* CFITSIO would misread some of these without a word. */
static const char *obstacle_to_decoding(const FITSfile *unit) {
  const bool takes_integers = unit->compress_type == RICE_1 || unit->compress_type == PLIO_1 ||
                              unit->compress_type == HCOMPRESS_1;
  if (unit->zbitpix < 0 && unit->cn_zscale == 0 && takes_integers) {
    return "real numbers that were cut to integers";
  }
  if (unit->zbitpix == LONGLONG_IMG) {
    return "64-bit integers";
  }
  return unit->zndim > 5 ? "six axes" : NULL;
}

rec_status tiles_inspect(struct dataset *dataset) {
  struct image *image = dataset->handle;
  struct tiles *tiles = &image->tiles;
  const struct axes *axes = &dataset->stored;
  tiles->axis = -1;
  if (!fits_is_compressed_image(image->file, &(int){0})) {
    return REC_OK;
  }
  const char *obstacle = obstacle_to_decoding(image->file->Fptr);
  if (obstacle) {
    return BAD_INPUT("%s is compressed in tiles of %s, which CFITSIO cannot decode; %s",
                     dataset->label, obstacle, remedy);
  }
  double tile_cells = 1;
  double stride = 1;
  for (int i = axes->ndim - 1; i >= 0; i--) {
    const double side = (double)image->file->Fptr->tilesize[axes->ndim - 1 - i];
    if (i == axes->ndim - 1 || (side > 1 && axes->shape[i] > 1)) {
      tiles->axis = i;
      tiles->depth = (int64_t)fmax(1, fmin(side, (double)axes->shape[i]));
      tiles->stride = (int64_t)fmin(stride, 0x1p55);
    }
    tile_cells *= side;
    stride *= (double)axes->shape[i];
  }
  /* CFITSIO keeps a row of tiles itself, and has three buffers for the one that it decodes. */
  const double in_row =
      ceil((double)axes->shape[axes->ndim - 1] / (double)image->file->Fptr->tilesize[0]);
  const double cells = (double)tiles->depth * (double)tiles->stride + (in_row + 3) * tile_cells;
  dataset->reading_bytes += (int64_t)fmin(0x1p55, sizeof(double) * cells);
  return REC_OK;
}

static rec_status load_layer(struct dataset *dataset, int64_t cell) {
  struct image *image = dataset->handle;
  struct tiles *tiles = &image->tiles;
  const struct axes *axes = &dataset->stored;
  if (!tiles->layer &&
      !(tiles->layer = calloc((size_t)tiles->stride, sizeof(double) * (size_t)tiles->depth))) {
    return NO_MEMORY(dataset->label);
  }
  int64_t start[MAX_COMPRESS_DIM];
  int64_t count[MAX_COMPRESS_DIM];
  long firsts[MAX_COMPRESS_DIM];
  long lasts[MAX_COMPRESS_DIM];
  for (int i = axes->ndim - 1; i >= 0; cell /= axes->shape[i--]) {
    const int64_t side = axes->shape[i];
    const int64_t extent = i > tiles->axis ? side : i == tiles->axis ? tiles->depth : 1;
    start[i] = cell % side / extent * extent;
    count[i] = least(extent, side - start[i]);
    firsts[axes->ndim - 1 - i] = start[i] + 1;
    lasts[axes->ndim - 1 - i] = start[i] + count[i];
  }
  /* Not fits_read_img, which takes at most three compressed axes. */
  int status = 0;
  fits_read_subset(image->file, TDOUBLE, firsts, lasts, (long[]){1, 1, 1, 1, 1, 1}, &(double){NAN},
                   tiles->layer, &(int){0}, &status);
  const int64_t cells = flatten_block(axes, start, count, &tiles->first);
  tiles->end = status ? tiles->first : tiles->first + cells;
  if (status == DATA_DECOMPRESSION_ERR) {
    return BAD_INPUT("CFITSIO cannot decode the %s tiles of %s; if other programs can, %s",
                     image->file->Fptr->zcmptype, dataset->label, remedy);
  }
  return status ? fits_failure(dataset, status) : REC_OK;
}

rec_status tiles_read(struct dataset *dataset, int64_t first, int64_t cells, double *values) {
  const struct tiles *tiles = &((struct image *)dataset->handle)->tiles;
  for (int64_t at = first; at < first + cells;) {
    TRY(at >= tiles->first && at < tiles->end ? REC_OK : load_layer(dataset, at));
    const int64_t end = least(tiles->end, first + cells);
    memcpy(values + (at - first), tiles->layer + (at - tiles->first),
           sizeof(double) * (size_t)(end - at));
    at = end;
  }
  return REC_OK;
}
