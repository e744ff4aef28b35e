#include "io/tables/npy_rows.h"

#include "base/grid.h"
#include "io/npy.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RECORD_BYTES = sizeof(double) * REC_BLOCK_CELLS };

struct npy_rows {
  FILE *file;
  int64_t header_bytes, record_bytes;
  struct member {
    struct element element;
    int64_t place; /* in a record */
  } * members;
};

static rec_status read_rows(struct row_column *column, int64_t first, int64_t rows) {
  const struct row_table *table = column->table;
  const struct npy_rows *npy = table->state;
  const int64_t step = MOST_RECORD_BYTES / npy->record_bytes;
  bool good = fseeko(npy->file, npy->header_bytes + first * npy->record_bytes, SEEK_SET) == 0;
  for (int64_t done = 0; good && done < rows; done += step) {
    const int64_t count = least(step, rows - done);
    good =
        fread(table->piece, (size_t)npy->record_bytes, (size_t)count, npy->file) == (size_t)count;
    for (struct row_column *each = table->columns; each; each = each->next) {
      const struct member *member = &npy->members[each->field];
      const int64_t size = member->element.bytes;
      const char *stored = (const char *)table->piece + member->place + each->component * size;
      for (int64_t row = 0; row < count; row++) {
        memcpy((char *)each->held.values + (done + row) * size, stored + row * npy->record_bytes,
               (size_t)size);
      }
    }
  }
  for (struct row_column *each = table->columns; good && each; each = each->next) {
    good =
        element_widen(&npy->members[each->field].element, rows, row_column_room(each, first, rows));
  }
  return good ? REC_OK : BAD_INPUT("%s is truncated; copy or save it again", table->origin.label);
}

static void close_rows(struct row_table *table) {
  struct npy_rows *npy = table->state;
  if (npy->file) {
    fclose(npy->file);
  }
  free(npy->members);
}

static const struct row_source npy_source = {.read = read_rows, .close = close_rows};

/* The rest take what they read off *text, and any commas and blanks after it. */
static bool take_mark(const char **text, char mark) {
  const bool found = **text == mark;
  *text += found ? 1 + strspn(*text + 1, ", ") : 0;
  return found;
}

static bool take_string(const char **text, struct phrase *string) {
  const char *end = **text == '\'' || **text == '"' ? strchr(*text + 1, **text) : NULL;
  if (!end) {
    return false;
  }
  snprintf(string->text, sizeof string->text, "%.*s", (int)(end - *text - 1), *text + 1);
  *text = end;
  return take_mark(text, *end);
}

/* The cells of a shape such as (2, 3); -1 if there is none. */
static int64_t take_shape(const char **text) {
  int64_t cells = take_mark(text, '(') ? 1 : -1;
  while (cells >= 0 && !take_mark(text, ')')) {
    char *end = NULL;
    const int64_t side = strtoll(*text, &end, 10);
    if (end == *text || side < 0 || __builtin_mul_overflow(cells, side, &cells)) {
      return -1;
    }
    *text = end + strspn(end, "L, ");
  }
  return cells;
}

/* Such as ('pos', '<f4', (3,)). One without a name is padding. */
static bool take_member(const char **text, struct row_field *field, struct member *member,
                        int64_t *record_bytes) {
  struct phrase type;
  if (!take_mark(text, '(') || !take_string(text, &field->name) || !take_string(text, &type) ||
      strlen(type.text) < 3) {
    return false;
  }
  const int64_t width = **text == '(' ? take_shape(text) : 1;
  const int64_t length = strtoll(type.text + 2, NULL, 10);
  if (width < 0 || width > MOST_RECORD_BYTES || length < 0 || length > MOST_RECORD_BYTES) {
    return false;
  }
  field->width = element_parse(type.text, &member->element) ? width : 0;
  member->place = *record_bytes;
  *record_bytes += width * length * (type.text[1] == 'U' ? 4 : 1);
  return take_mark(text, ')');
}

/* Returns how many members the list has, or -1. They are kept if there is room for them. */
static int64_t take_members(const char **text, struct row_table *table) {
  struct npy_rows *npy = table->state;
  int64_t count = 0;
  npy->record_bytes = 0;
  for (take_mark(text, '['); !take_mark(text, ']');) {
    struct row_field field = {0};
    struct member member;
    if (!take_member(text, &field, &member, &npy->record_bytes)) {
      return -1;
    }
    if (field.name.text[0] && count++ < table->field_count) {
      table->fields[count - 1] = field;
      npy->members[count - 1] = member;
    }
  }
  return count;
}

static rec_status describe(struct row_table *table, struct npy_rows *npy, const char *list) {
  static const char key[] = "'shape': ";
  const char *rest = list;
  const int64_t count = take_members(&rest, table);
  const char *shape = strstr(rest, key);
  table->rows = shape ? take_shape(&(const char *){shape + strlen(key)}) : -1;
  if (count < 0 || table->rows < 0 || npy->record_bytes < 1 ||
      npy->record_bytes > MOST_RECORD_BYTES) {
    return BAD_INPUT("%s has records that are nested, damaged or over 512 KiB, or that hold Python "
                     "objects; save just the columns of numbers",
                     table->origin.label);
  }
  TRY(row_table_make_fields(table, count));
  if (!(npy->members = calloc((size_t)count, sizeof *npy->members))) {
    return NO_MEMORY(table->origin.label);
  }
  take_members(&list, table);
  table->reading_bytes += count * (int64_t)sizeof *npy->members + BUFSIZ;
  npy->file = fopen(table->origin.location.file, "rbe");
  const bool is_whole = npy->file && fseeko(npy->file, 0, SEEK_END) == 0 &&
                        (ftello(npy->file) - npy->header_bytes) / npy->record_bytes >= table->rows;
  return is_whole ? REC_OK
                  : BAD_INPUT("%s is truncated; copy or save it again", table->origin.label);
}

rec_status npy_rows_open(struct row_table *table) {
  static const char start[] = "'descr': [";
  int64_t header_bytes = 0;
  const char *header = npy_header_of(table->origin.location.file, &header_bytes);
  const char *list = header ? strstr(header, start) : NULL;
  if (!list) {
    return REC_OK;
  }
  TRY(location_names_nothing(&table->origin.location));
  TRY(row_table_claim(table, &npy_source, sizeof(struct npy_rows)));
  struct npy_rows *npy = table->state;
  npy->header_bytes = header_bytes;
  return describe(table, npy, strchr(list, '['));
}
