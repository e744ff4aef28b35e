#include "io/tables/compound_rows.h"

#include "base/grid.h"
#include "io/hdf5_arrays.h"
#include "io/hdf5_chunks.h"

#include <math.h>
#include <stdlib.h>

/* The members in use are read together, as records of doubles. */
struct compound_rows {
  hid_t stored, wanted; /* the types of a record */
  int64_t width;        /* of a wanted one */
  struct member {
    bool is_wanted;
    int64_t place; /* in a wanted record */
    struct gaps gaps;
  } * members;
};

static bool fits_buffer(size_t record_bytes) {
  return record_bytes <= H5Pget_buffer(hdf5_small_buffers(), NULL, NULL);
}

/* Doubles in the shape of a member, or of nothing if it holds no numbers. Sets how many. */
static hid_t as_doubles(hid_t record, int64_t member, int64_t *width) {
  const hid_t type = H5Tget_member_type(record, (unsigned)member);
  const bool is_array = H5Tget_class(type) == H5T_ARRAY;
  const hid_t element = is_array ? H5Tget_super(type) : H5Tcopy(type);
  hsize_t shape[H5S_MAX_RANK];
  const hid_t doubles =
      is_array
          ? H5Tarray_create2(H5T_NATIVE_DOUBLE, (unsigned)H5Tget_array_dims2(type, shape), shape)
          : H5Tcopy(H5T_NATIVE_DOUBLE);
  *width =
      is_number_class(H5Tget_class(element)) ? (int64_t)(H5Tget_size(doubles) / sizeof(double)) : 0;
  H5Tclose(element);
  H5Tclose(type);
  return doubles;
}

/* The dataset's fill value is a record, which has one for each member. */
static void read_fill_value(struct row_table *table, struct member *member) {
  const struct compound_rows *compound = table->state;
  const hid_t creation = H5Dget_create_plist(table->origin.id);
  H5D_fill_value_t kind = H5D_FILL_VALUE_UNDEFINED;
  H5Pfill_value_defined(creation, &kind);
  member->gaps = (struct gaps){.missing = MISSING_OR_FILL};
  if (kind == H5D_FILL_VALUE_USER_DEFINED &&
      H5Pget_fill_value(creation, compound->wanted, table->piece) >= 0) {
    gaps_add_marker(&member->gaps, table->piece[member->place], NULL);
  }
  H5Pclose(creation);
}

static rec_status take_member(struct row_table *table, struct row_column *column) {
  struct compound_rows *compound = table->state;
  struct member *member = column->state = &compound->members[column->field];
  if (member->is_wanted) {
    return REC_OK;
  }
  int64_t width = table->fields[column->field].width;
  const size_t bytes = sizeof(double) * (size_t)(compound->width + width);
  if (!fits_buffer(bytes) || !fits_buffer(H5Tget_size(compound->stored))) {
    return BAD_INPUT("%s has records of over 32 KiB; save the columns without its long arrays",
                     table->origin.label);
  }
  char *name = H5Tget_member_name(compound->stored, (unsigned)column->field);
  const hid_t doubles = as_doubles(compound->stored, column->field, &width);
  const bool good =
      name && H5Tset_size(compound->wanted, bytes) >= 0 &&
      H5Tinsert(compound->wanted, name, sizeof(double) * (size_t)compound->width, doubles) >= 0;
  H5Tclose(doubles);
  H5free_memory(name);
  if (!good) {
    return NO_MEMORY(column->label);
  }
  member->is_wanted = true;
  member->place = compound->width;
  compound->width += width;
  read_fill_value(table, member);
  return REC_OK;
}

static rec_status read_piece(struct row_table *table, int64_t first, int64_t rows) {
  const struct compound_rows *compound = table->state;
  struct dataset *dataset = &table->origin;
  const struct elements elements = {table->piece, compound->wanted};
  if (dataset->chunks.all > 0) {
    for (int64_t i = 0; i < rows * compound->width; i++) {
      table->piece[i] = NAN;
    }
    return chunks_read_written(dataset, &first, &rows, elements);
  }
  const hid_t in_memory = H5Screate_simple(1, (const hsize_t *)&rows, NULL);
  const rec_status status = read_selection(dataset->id, &first, &rows, in_memory, elements);
  H5Sclose(in_memory);
  return status;
}

static rec_status read_rows(struct row_column *column, int64_t first, int64_t rows) {
  struct row_table *table = column->table;
  const int64_t width = ((const struct compound_rows *)table->state)->width;
  const int64_t step = REC_BLOCK_CELLS / width;
  for (int64_t done = 0; done < rows; done += step) {
    const int64_t count = least(step, rows - done);
    const rec_status status = read_piece(table, first + done, count);
    TRY(status == REC_OK || status == REC_NO_MEMORY
            ? status
            : BAD_INPUT("cannot read %s: %s; copy or save it again", table->origin.label,
                        rec_error()));
    for (struct row_column *each = table->columns; each; each = each->next) {
      const struct member *member = each->state;
      row_column_gather(each, done, count, table->piece + member->place + each->component, width);
    }
  }
  for (struct row_column *each = table->columns; each; each = each->next) {
    double *values = row_column_room(each, first, rows);
    gaps_mark(&((struct member *)each->state)->gaps, first, rows, values);
  }
  return REC_OK;
}

static void close_compound(struct row_table *table) {
  struct compound_rows *compound = table->state;
  H5Tclose(compound->stored);
  H5Tclose(compound->wanted);
  free(compound->members);
}

static const struct row_source compound_source = {take_member, read_rows, close_compound};

static rec_status describe(struct row_table *table, struct compound_rows *compound) {
  compound->stored = H5Dget_type(table->origin.id);
  compound->wanted = H5Tcreate(H5T_COMPOUND, sizeof(double));
  TRY(row_table_make_fields(table, H5Tget_nmembers(compound->stored)));
  for (int64_t i = 0; i < table->field_count; i++) {
    struct row_field *field = &table->fields[i];
    char *name = H5Tget_member_name(compound->stored, (unsigned)i);
    append(field->name.text, sizeof field->name.text, "%s", name ? name : "");
    H5free_memory(name);
    H5Tclose(as_doubles(compound->stored, i, &field->width));
  }
  table->reading_bytes += table->field_count * (int64_t)sizeof *compound->members;
  compound->members = calloc((size_t)table->field_count, sizeof *compound->members);
  return compound->members ? REC_OK : NO_MEMORY(table->origin.label);
}

rec_status compound_rows_open(struct row_table *table) {
  struct dataset *dataset = &table->origin;
  const struct location location = dataset->location;
  dataset->takes_records = true;
  TRY(dataset_open(dataset, &location, MISSING_OR_FILL));
  if (dataset->stored.ndim != 1) {
    return BAD_INPUT("%s has records in the shape (%s); save them as a list", dataset->label,
                     integers_text(dataset->stored.shape, dataset->stored.ndim, "x").text);
  }
  table->rows = dataset->cells;
  if (table->rows > 0 && !dataset->is_written) {
    return BAD_INPUT("%s was created but never written; save its rows", dataset->label);
  }
  TRY(row_table_claim(table, &compound_source, sizeof(struct compound_rows)));
  return describe(table, table->state);
}
