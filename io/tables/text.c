#include "io/tables/table.h"

#include "base/grid.h"
#include "io/tables/fields.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_TEXT_BYTES = 64 << 20, MOST_LINE_BYTES = 1 << 20 };

static const char separators[] = ";, \t"; /* in the order of trial */
static const char comment_marks[] = "#%!";
static const char byte_order_mark[] = "\xEF\xBB\xBF";

struct parser {
  struct table *table;
  const char *path;
  int64_t line;
  char separator;     /* fixed by the first row of numbers */
  const char *header; /* the last line of text or comment before that */
  const char *text;   /* the last that was no comment */
  struct marks marks;
};

struct survey {
  int64_t fields, numbers, words; /* fields stops at the last that is not empty */
  bool starts_with_number;
};

static struct survey survey_line(const char *line, char separator) {
  struct survey survey = {0};
  struct phrase field;
  struct marks ignored = {0};
  for (int64_t column = 1; next_field(&line, separator, &field); column++) {
    double number = 0;
    const bool readable = field_number(field.text, &ignored, &number);
    survey.fields = field.text[0] ? column : survey.fields;
    survey.numbers += readable && !isnan(number);
    survey.words += !readable;
    survey.starts_with_number |= column == 1 && survey.numbers == 1;
  }
  return survey;
}

/* The separator that makes the line a row of numbers. Failing that, one that makes it a row with a
 * mistake, to be reported and not passed over as a title. Failing that, 0. */
static char find_separator(const char *line) {
  char mistaken = '\0';
  for (const char *separator = separators; *separator; separator++) {
    const struct survey survey = survey_line(line, *separator);
    if (survey.numbers >= 2 && survey.words == 0) {
      return *separator;
    }
    if (!mistaken && survey.starts_with_number && survey.words > 0) {
      mistaken = *separator;
    }
  }
  return mistaken;
}

static void read_names(struct table *table, const char *header) {
  for (const char *separator = separators; *separator && table->columns <= TABLE_MOST_NAMES;
       separator++) {
    const char *rest = header;
    if (survey_line(header, *separator).fields == table->columns) {
      for (int64_t i = 0; i < table->columns; i++) {
        next_field(&rest, *separator, &table->names[i]);
      }
      return;
    }
  }
}

static rec_status read_row(struct parser *parser, const char *line) {
  struct table *table = parser->table;
  if ((table->rows + 1) * table->columns > TABLE_MOST_NUMBERS) {
    return BAD_INPUT("%s holds more than %d numbers; give a table with fewer rows", parser->path,
                     TABLE_MOST_NUMBERS);
  }
  double *row = table->numbers + table->rows++ * table->columns;
  /* Tabs are blanks like any other, unless that leaves a row short: then they mark an empty cell.
   */
  const bool has_gap = parser->separator == ' ' && strchr(line, '\t') &&
                       survey_line(line, ' ').fields < table->columns;
  const char separator = (char)(has_gap ? '\t' : parser->separator);
  int64_t count = 0;
  for (struct phrase field; next_field(&line, separator, &field);) {
    double number = 0;
    const bool is_number = field_number(field.text, &parser->marks, &number);
    if (!is_number && count >= 2 && count < least(table->columns, TABLE_MOST_NAMES)) {
      table->words[count] = field;
    } else if (!is_number) {
      return BAD_INPUT("%s, line %lld: '%s' is not a finite number; correct it, or start the line "
                       "with # if it is a comment",
                       parser->path, (long long)parser->line, field.text);
    }
    if (count < table->columns) {
      row[count] = number;
    }
    count += count < table->columns || field.text[0];
  }
  if (count != table->columns) {
    return BAD_INPUT("%s, line %lld: %lld fields, where the first row has %lld; give every row the "
                     "same columns",
                     parser->path, (long long)parser->line, (long long)count,
                     (long long)table->columns);
  }
  return REC_OK;
}

static rec_status read_line(struct parser *parser, char *line) {
  char *comment = line + strcspn(line, comment_marks);
  const char *remark = comment + strspn(comment, comment_marks);
  const bool has_comment = *comment;
  *comment = '\0';
  if (!line[strspn(line, ";,\t \"")]) {
    parser->header = has_comment && *remark && !parser->separator ? remark : parser->header;
    return REC_OK;
  }
  if (!parser->separator) {
    parser->separator = find_separator(line);
    if (!parser->separator) {
      parser->header = parser->text = line;
      return REC_OK;
    }
    parser->table->columns = survey_line(line, parser->separator).fields;
    read_names(parser->table, parser->header);
    const struct survey above = survey_line(parser->text, parser->separator);
    if (above.fields == parser->table->columns && above.numbers > 0) {
      return BAD_INPUT("%s: '%.80s' may be a title or a damaged row; correct it, or start the line "
                       "with # if it is a comment",
                       parser->path, parser->text);
    }
  }
  return read_row(parser, line);
}

static rec_status parse(struct table *table, const char *path, char *text) {
  struct parser parser = {table, path, .header = "", .text = ""};
  if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0) {
    text += strlen(byte_order_mark);
  }
  while (*text) {
    char *line = text;
    char *end = line + strcspn(line, "\r\n");
    text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    parser.line++;
    if (end - line > MOST_LINE_BYTES) {
      return BAD_INPUT("%s, line %lld: it is over 1 MiB long; give a table with one k to a line",
                       path, (long long)parser.line);
    }
    TRY(read_line(&parser, line));
  }
  if (table->rows == 0) {
    return BAD_INPUT("%s has no row of two or more numbers; give columns of k and P", path);
  }
  if (parser.marks.comma && (parser.marks.point || !parser.marks.certain_comma)) {
    return BAD_INPUT("%s has commas that may mark decimals or thousands; save it with decimal "
                     "points and no thousands separators",
                     path);
  }
  return REC_OK;
}

static rec_status read_stream(struct table *table, const char *path, FILE *file, char *text,
                              size_t room) {
  const size_t length = fread(text, 1, room + 1, file);
  if (ferror(file)) {
    return BAD_INPUT("cannot read %s: %s; check the path", path, strerror(errno));
  }
  if (length > room) {
    return BAD_INPUT("%s is over 64 MiB, or still growing; give a finished table with fewer rows",
                     path);
  }
  if (memchr(text, '\0', length)) {
    return BAD_INPUT("%s is binary or UTF-16; save the table as UTF-8 text, or as .npy or HDF5",
                     path);
  }
  text[length] = '\0';
  /* Every field of a row but its last takes a byte or more. */
  const size_t most = 2 * length < TABLE_MOST_NUMBERS ? 2 * length + 1 : TABLE_MOST_NUMBERS;
  table->numbers = malloc(most * sizeof(double));
  if (!table->numbers) {
    return NO_MEMORY(path);
  }
  const rec_status status = parse(table, path, text);
  table->reading_bytes = (int64_t)length + table->rows * table->columns * (int64_t)sizeof(double);
  return status;
}

rec_status table_read_text(struct table *table, const char *path) {
  FILE *file = fopen(path, "rbe");
  if (!file) {
    return BAD_INPUT("cannot read %s: %s; check the path", path, strerror(errno));
  }
  /* A pipe has no size to ask for, but only the pages in use take memory. */
  struct stat facts;
  const bool has_size = fstat(fileno(file), &facts) == 0 && S_ISREG(facts.st_mode);
  const size_t room = (size_t)(has_size ? least(facts.st_size, MOST_TEXT_BYTES) : MOST_TEXT_BYTES);
  char *text = malloc(room + 1);
  const rec_status status = text ? read_stream(table, path, file, text, room) : NO_MEMORY(path);
  free(text);
  fclose(file);
  return status;
}

rec_status table_read_dataset(struct table *table, struct dataset *dataset) {
  const struct axes axes =
      dataset->seen.ndim > 2 ? without_singletons(&dataset->seen) : dataset->seen;
  if (axes.ndim != 2 || dataset->cells == 0 || dataset->cells > TABLE_MOST_NUMBERS) {
    return BAD_INPUT(
        "%s has the shape (%s); give rows of k and P, with at most %d numbers", dataset->label,
        integers_text(dataset->seen.shape, dataset->seen.ndim, "x").text, TABLE_MOST_NUMBERS);
  }
  table->rows = axes.shape[0];
  table->columns = axes.shape[1];
  table->reading_bytes = dataset->cells * (int64_t)sizeof(double) + dataset->reading_bytes;
  table->numbers = malloc((size_t)dataset->cells * sizeof(double));
  return table->numbers ? dataset_read_all(dataset, table->numbers) : NO_MEMORY(dataset->label);
}

void table_free(struct table *table) {
  free(table->numbers);
  table->numbers = NULL;
}
