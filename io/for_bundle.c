/* A bundle has this in place of fits.c, fits_export.c and lzf.c: CFITSIO needs libcurl and much
 * else, and Debian has no static liblzf. */
#include "io/export.h"
#include "io/fits/description.h"
#include "io/fits/rows.h"
#include "io/fits/table.h"

static const char refusal[] = "%s is FITS, which a bundle leaves out; use HDF5 or .npy";

static rec_status open_image(struct dataset *dataset,
                             __attribute__((unused)) enum missing missing) {
  return BAD_INPUT(refusal, dataset->label);
}

static void close_image(__attribute__((unused)) struct dataset *dataset) {}

const struct format fits_format = {.open = open_image, .close = close_image};

rec_status export_fits(struct output *output, __attribute__((unused)) const char *leader,
                       __attribute__((unused)) const struct dataset *origin) {
  return BAD_INPUT(refusal, output->name);
}

rec_status table_read_fits(__attribute__((unused)) struct table *table, struct dataset *origin) {
  return BAD_INPUT(refusal, origin->label);
}

rec_status fits_rows_open(struct row_table *table) {
  return BAD_INPUT(refusal, table->origin.label);
}

void fits_describe(__attribute__((unused)) const struct dataset *dataset,
                   __attribute__((unused)) struct fits_description *description) {}

void register_lzf(void) {}
