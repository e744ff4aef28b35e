#include "io/tables/array_rows.h"

#include "base/grid.h"

#include <stdlib.h>
#include <string.h>

/* An open dataset, read as rows of `width` numbers. It serves all of them if they are stored row by
 * row. Otherwise it is narrowed to one, since an .npz can only be read forwards. */
struct array {
  struct dataset dataset;
  struct array *next;
  int64_t rows, width;
  int column_axis; /* the stored one, if the columns are stored one after another; else -1 */
  int64_t field;   /* in a group */
  bool is_narrowed;
};

struct array_rows {
  bool is_group;
  struct array *arrays; /* in a list */
};

/* The stored axes that the table's are among. Returns how many there are. */
static int find_axes(const struct dataset *dataset, int64_t most, int axes[MOST_AXES]) {
  int count = 0;
  for (int i = 0; i < dataset->stored.ndim; i++) {
    const struct range *range = &dataset->slice.along[i];
    if (!range->is_index && (range->count != 1 || dataset->seen.ndim <= most)) {
      axes[count++] = i;
    }
  }
  return count;
}

static rec_status orient(struct array *array, bool may_be_list) {
  struct dataset *dataset = &array->dataset;
  const struct phrase shape = integers_text(dataset->seen.shape, dataset->seen.ndim, "x");
  int axes[MOST_AXES];
  const int ndim = find_axes(dataset, may_be_list ? 1 : 2, axes);
  array->rows = dataset->cells;
  array->width = 1;
  array->column_axis = -1;
  if (ndim < 2 && may_be_list) {
    return REC_OK;
  }
  if (ndim != 2) {
    return BAD_INPUT(
        "%s has the shape (%s); give a 2D array with a row for each point, or a file or "
        "group with a dataset for each column",
        dataset->label, shape.text);
  }
  const int64_t sides[] = {dataset->slice.along[axes[0]].count,
                           dataset->slice.along[axes[1]].count};
  const int64_t rows = sides[dataset->is_transposed];
  const int64_t columns = sides[!dataset->is_transposed];
  const enum orientation orientation = orientation_of(rows, columns);
  if (orientation == POINT_IN_EITHER) {
    return BAD_INPUT(
        "%s has the shape (%s), so a point may be a row or a column; save it with a row for "
        "each point and no more columns than rows, or with named columns",
        dataset->label, shape.text);
  }
  if (columns > rows) {
    dataset_add_note(dataset, "its shape is (%s), and each %s is taken as a point", shape.text,
                     orientation == POINT_IN_EACH_ROW ? "row" : "column");
  }
  const bool is_by_columns = dataset->is_transposed != (orientation == POINT_IN_EACH_COLUMN);
  array->rows = sides[is_by_columns];
  array->width = sides[!is_by_columns];
  array->column_axis = is_by_columns ? axes[0] : -1;
  return REC_OK;
}

static rec_status open_array(struct row_table *table, int64_t field, struct array **opened) {
  struct array_rows *state = table->state;
  struct array *array = *opened = calloc(1, sizeof *array);
  if (!array) {
    return NO_MEMORY(table->origin.label);
  }
  array->next = state->arrays;
  array->field = -1;
  state->arrays = array;
  struct location location = table->origin.location;
  if (state->is_group) {
    append(location.dataset, sizeof location.dataset, "/%s", table->fields[field].name.text);
  }
  TRY(dataset_open(&array->dataset, &location, MISSING_OR_FILL));
  TRY(orient(array, state->is_group));
  array->field = field;
  table->reading_bytes += (int64_t)sizeof *array + array->dataset.reading_bytes;
  if (!strstr(table->origin.note, array->dataset.note)) {
    dataset_add_note(&table->origin, "%s%s%s", state->is_group ? location.dataset : "",
                     state->is_group ? ": " : "", array->dataset.note);
  }
  return REC_OK;
}

/* The place of a column in the rows of its dataset. */
static int64_t place_of(const struct row_column *column) {
  const struct array_rows *state = column->table->state;
  return state->is_group ? column->component : column->field;
}

static rec_status arrange(struct row_table *table, struct array *array, int64_t place) {
  struct dataset *dataset = &array->dataset;
  if (array->column_axis >= 0) {
    struct range *range = &dataset->slice.along[array->column_axis];
    *range = (struct range){range->start + place * range->step, 1, 1, true};
    dataset->is_sliced = array->is_narrowed = true;
    array->width = 1;
  }
  dataset->is_transposed = false;
  table->reading_bytes -= dataset->reading_bytes;
  const rec_status status = dataset_rearrange(dataset);
  table->reading_bytes += dataset->reading_bytes;
  dataset_take_shape(dataset, 2, (const int64_t[]){array->rows, array->width}, false);
  return status;
}

static rec_status take_column(struct row_table *table, struct row_column *column) {
  const struct array_rows *state = table->state;
  const int64_t field = state->is_group ? column->field : 0;
  struct array *array = state->arrays;
  while (array && (array->field != field || array->is_narrowed)) {
    array = array->next;
  }
  TRY(array ? REC_OK : open_array(table, field, &array));
  if (table->columns && array->rows != table->rows) {
    return BAD_INPUT("%s has %lld values, but %s has %lld; save columns of one length",
                     column->label, (long long)array->rows, table->columns->label,
                     (long long)table->rows);
  }
  if (place_of(column) >= array->width || array->width > MOST_FIELDS_IN_ROW) {
    return BAD_INPUT("%s has %lld numbers for each point; save a dataset for each column",
                     array->dataset.label, (long long)array->width);
  }
  table->rows = array->rows;
  column->state = array;
  column->unit = array->dataset.unit;
  for (const struct row_column *each = table->columns; each; each = each->next) {
    if (each->state == array) {
      return REC_OK;
    }
  }
  return arrange(table, array, place_of(column));
}

static rec_status read_rows(struct row_column *column, int64_t first, int64_t rows) {
  const struct row_table *table = column->table;
  struct array *array = column->state;
  const int64_t step = REC_BLOCK_CELLS / array->width;
  for (int64_t done = 0; done < rows; done += step) {
    const int64_t count[] = {least(step, rows - done), array->width};
    TRY(dataset_read(&array->dataset, (const int64_t[]){first + done, 0}, count, table->piece));
    for (struct row_column *each = table->columns; each; each = each->next) {
      if (each->state == array) {
        row_column_room(each, first, rows);
        row_column_gather(each, done, count[0],
                          table->piece + (array->is_narrowed ? 0 : place_of(each)), array->width);
      }
    }
  }
  return REC_OK;
}

static void close_arrays(struct row_table *table) {
  struct array_rows *state = table->state;
  for (struct array *next = NULL; state->arrays; state->arrays = next) {
    next = state->arrays->next;
    dataset_close(&state->arrays->dataset);
    free(state->arrays);
  }
}

static const struct row_source array_source = {take_column, read_rows, close_arrays};

rec_status array_rows_open(struct row_table *table) {
  struct array *array = NULL;
  TRY(row_table_claim(table, &array_source, sizeof(struct array_rows)));
  TRY(open_array(table, 0, &array));
  memcpy(table->origin.label, array->dataset.label, sizeof table->origin.label);
  table->rows = array->rows;
  TRY(row_table_make_fields(table, array->width));
  for (int64_t i = 0; i < table->field_count; i++) {
    table->fields[i].width = 1;
  }
  return REC_OK;
}

rec_status group_rows_open(struct row_table *table) {
  TRY(row_table_claim(table, &array_source, sizeof(struct array_rows)));
  ((struct array_rows *)table->state)->is_group = true;
  return REC_OK;
}
