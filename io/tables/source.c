#include "io/tables/source.h"

#include "io/fits/table.h"
#include "io/tables/hdf5_records.h"

/* Leaves the table without numbers if there is none of named fields. */
static rec_status read_fields(struct table *table, struct dataset *origin,
                              const struct location *location) {
  origin->location = *location;
  snprintf(origin->label, sizeof origin->label, "%s", location->file);
  if (format_of(location->file) == &fits_format) {
    return table_read_fits(table, origin);
  }
  return is_hdf5_file(location->file) ? table_read_records(table, origin) : REC_OK;
}

rec_status table_read_file(struct table *table, struct dataset *origin,
                           const struct location *location, const struct column_names *names) {
  TRY(read_fields(table, origin, location));
  if (table->numbers) {
    return location->slice.text[0]
               ? BAD_INPUT("%s is a table of named columns, which cannot be sliced; remove %s",
                           origin->label, location->slice.text)
               : REC_OK;
  }
  struct pair pair;
  if (pair_find(&pair, location, names)) {
    return pair_read(table, origin, &pair);
  }
  const rec_status status = dataset_open(origin, location, MISSING_OR_FILL);
  const bool has_datasets = origin->format && origin->format->find_beside;
  const bool lacks_half =
      status == REC_OK ? without_singletons(&origin->seen).ndim == 1 : location->is_default;
  const rec_status outcome = status ? status : table_read_dataset(table, origin);
  if (outcome == REC_BAD_INPUT && has_datasets && lacks_half) {
    set_error("%s, or if k and P are separate datasets, name them with --power-columns K,P",
              rec_error());
  }
  return outcome;
}
