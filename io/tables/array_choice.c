#include "io/tables/array_choice.h"

#include "io/tables/array_rows.h"
#include "io/tables/compound_rows.h"

#include <string.h>

struct found {
  int64_t count;
  char path[PATH_BYTES]; /* of the last */
};

/* What lies at a path, or below it. */
struct census {
  char path[PATH_BYTES]; /* without a closing slash, so empty for the root */
  struct found records, matrices;
  struct found groups;      /* below it, that hold numbers */
  int64_t members, columns; /* its own arrays, and those of them that hold numbers */
  bool is_array, is_records;
  bool is_repeated;        /* so that the memory for the file is counted already */
  char all[400];           /* the file's arrays */
  struct row_table *table; /* whose fields are to be the members; or NULL */
};

static void add_found(struct found *found, const char *path, size_t length) {
  if (strlen(found->path) != length || strncmp(found->path, path, length) != 0) {
    found->count++;
    snprintf(found->path, sizeof found->path, "%.*s", (int)length, path);
  }
}

static int64_t width_of(const struct listed_array *array) {
  const struct axes axes = without_singletons(&array->axes);
  if (array->content != OF_NUMBERS || axes.ndim > 2) {
    return 0;
  }
  if (axes.ndim < 2) {
    return 1;
  }
  return axes.shape[orientation_of(axes.shape[0], axes.shape[1]) != POINT_IN_EACH_COLUMN];
}

static void count_array(const struct listed_array *array, void *context) {
  struct census *census = context;
  const size_t length = strlen(census->path);
  append(census->all, sizeof census->all, "%s%s", census->all[0] ? ", " : "", array->path);
  if (strcmp(array->path, census->path) == 0) {
    census->is_array = true;
    census->is_records = array->content == OF_RECORDS;
  }
  if (strncmp(array->path, census->path, length) != 0 || array->path[length] != '/' ||
      array->axes.ndim < 1) {
    return;
  }
  const int64_t width = width_of(array);
  const char *name = strrchr(array->path, '/') + 1;
  if (array->content == OF_RECORDS && strcmp(array->path, "/history") != 0) {
    add_found(&census->records, array->path, strlen(array->path));
  } else if (width > 1) {
    add_found(&census->matrices, array->path, strlen(array->path));
  }
  if (name != array->path + length + 1) {
    if (width > 0) {
      add_found(&census->groups, array->path, (size_t)(name - 1 - array->path));
    }
    return;
  }
  if (census->table && census->members < census->table->field_count) {
    struct row_field *field = &census->table->fields[census->members];
    append(field->name.text, sizeof field->name.text, "%s", name);
    field->width = width;
  }
  census->members++;
  census->columns += width > 0;
}

static rec_status take_census(struct row_table *table, const struct format *format,
                              struct census *census) {
  const struct location *location = &table->origin.location;
  append(census->path, sizeof census->path, "%s", location->is_default ? "" : location->dataset);
  if (has_ending(census->path, "/")) {
    *strrchr(census->path, '/') = '\0';
  }
  int64_t bytes = 0;
  TRY(format->list(location->file, count_array, census, &bytes));
  table->reading_bytes += census->is_repeated ? 0 : bytes;
  return REC_OK;
}

static void move_to(struct row_table *table, const char *path) {
  struct location *location = &table->origin.location;
  snprintf(location->dataset, sizeof location->dataset, "%s", path);
  location->is_default = false;
}

static rec_status open_group(struct row_table *table, const struct format *format,
                             const struct census *census) {
  move_to(table, census->path);
  append(table->origin.label, sizeof table->origin.label, "%s%s", census->path[0] ? ":" : "",
         census->path);
  TRY(row_table_make_fields(table, census->members));
  TRY(take_census(table, format, &(struct census){.is_repeated = true, .table = table}));
  return group_rows_open(table);
}

rec_status choose_arrays(struct row_table *table, const struct format *format) {
  struct census census = {0};
  TRY(take_census(table, format, &census));
  if (census.columns == 0 && census.records.count == 0 && census.groups.count == 1) {
    move_to(table, census.groups.path);
    census = (struct census){.is_repeated = true};
    TRY(take_census(table, format, &census));
  }
  if (census.is_array) {
    return census.is_records ? compound_rows_open(table) : REC_OK;
  }
  if (census.columns > 1) {
    return open_group(table, format, &census);
  }
  if (census.records.count == 1) {
    move_to(table, census.records.path);
    return compound_rows_open(table);
  }
  if (census.records.count == 0 && census.matrices.count == 1 && census.groups.count == 0) {
    move_to(table, census.matrices.path);
    return REC_OK;
  }
  const char *file = table->origin.location.file;
  return BAD_INPUT(
      "%s has no one table%s%s; it has %s; name records, a 2D array, or a group with a "
      "dataset for each column, as %s:NAME",
      file, census.path[0] ? " at " : "", census.path, census.all[0] ? census.all : "no arrays",
      file);
}
