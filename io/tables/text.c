/* A table from text, as programs and spreadsheets save it. */
#include "base/grid.h"
#include "io/tables/fields.h"
#include "io/tables/names.h"
#include "io/tables/table.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_TEXT_BYTES = 64 << 20 };

static const char separators[] = ";, \t"; /* in the order of trial */

struct parser {
  struct table *table;
  const char *path;
  int64_t line;
  char separator;     /* fixed by the first row of numbers */
  const char *header; /* the last line of text or comment before that */
  const char *above;  /* the one before it */
  const char *text;   /* the last that was no comment */
  char last_row[1024];
  struct marks marks;
};

struct survey {
  int64_t fields, numbers, words; /* fields stops at the last that is not empty */
  int64_t places;                 /* which does not */
  uint64_t word_places;           /* a bit for each of the first 64 */
  bool starts_with_number;
};

static struct survey survey_line(const char *line, char separator) {
  struct survey survey = {0};
  struct phrase field;
  struct marks ignored = {0};
  for (; next_field(&line, separator, &field); survey.places++) {
    double number = 0;
    const bool readable = field_number(field.text, &ignored, &number);
    survey.fields = field.text[0] ? survey.places + 1 : survey.fields;
    survey.numbers += readable && !isnan(number);
    survey.words += !readable;
    survey.word_places |= !readable && survey.places < 64 ? UINT64_C(1) << survey.places : 0;
    survey.starts_with_number |= survey.places == 0 && survey.numbers == 1;
  }
  return survey;
}

/* A line with words is a row if it starts with a number, so that a mistake in it is reported and
 * not passed over as a title; or if it has numbers, and its words lie where the last row has them.
 */
static bool is_row_with_words(const struct parser *parser, const struct survey *survey,
                              char separator) {
  const struct survey last = survey_line(parser->last_row, separator);
  return survey->words > 0 &&
         (survey->starts_with_number || (survey->numbers >= 2 && survey->places == last.places &&
                                         survey->word_places == last.word_places));
}

/* The separator that makes the line a row of numbers. Failing that, the one that makes it a row
 * with the most numbers among its words. Failing that, 0. */
static char find_separator(const struct parser *parser, const char *line) {
  char best = '\0';
  struct survey most = {0};
  for (const char *separator = separators; *separator; separator++) {
    const struct survey survey = survey_line(line, *separator);
    if (survey.numbers >= 2 && survey.words == 0) {
      return *separator;
    }
    /* A tab that does as well keeps a blank or a comma among the words from being a separator. */
    const bool is_better =
        survey.numbers > most.numbers ||
        (survey.numbers == most.numbers && *separator == '\t' && survey.fields <= most.fields);
    if (is_better && best != ';' && is_row_with_words(parser, &survey, *separator)) {
      best = *separator;
      most = survey;
    }
  }
  return best;
}

/* Such as "nan nan 0", for a bin without modes. */
static bool is_empty_row(const char *line) {
  for (const char *separator = separators; *separator; separator++) {
    const struct survey survey = survey_line(line, *separator);
    if (survey.places >= 2 && survey.words == 0) {
      return true;
    }
  }
  return false;
}

static void add_to_title(struct table *table, const char *line) {
  append(table->title, sizeof table->title, "%s\n", line);
}

static bool read_names(struct table *table, const char *header) {
  for (const char *separator = separators; *separator; separator++) {
    if (split_names(header, *separator, table->names, TABLE_MOST_NAMES) == table->columns) {
      return true;
    }
  }
  memset(table->names, 0, sizeof table->names);
  return false;
}

static bool names_wavenumber(struct table *table, const char *header) {
  bool found = false;
  for (int i = 0, fits = read_names(table, header); fits && i < TABLE_MOST_NAMES; i++) {
    found |= meaning_of(table->names[i].text) == MEANS_WAVENUMBER;
  }
  return found;
}

/* The names are the last line above the numbers, or the one before it if that is a row of units. */
static void read_header(const struct parser *parser) {
  struct table *table = parser->table;
  const bool has_units = read_names(table, parser->header) &&
                         !names_wavenumber(table, parser->header) &&
                         names_wavenumber(table, parser->above);
  add_to_title(table, has_units ? parser->header : parser->above);
  if (!has_units && !read_names(table, parser->header)) {
    add_to_title(table, parser->header);
  }
}

static void take_header(struct parser *parser, const char *line) {
  if (!is_rule(line)) {
    add_to_title(parser->table, parser->above);
    parser->above = parser->header;
    parser->header = line;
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
    if (!is_number && count >= least(table->columns, TABLE_MOST_NAMES)) {
      return BAD_INPUT("%s, line %lld: '%s' is not a finite number; correct it, or start the line "
                       "with # if it is a comment",
                       parser->path, (long long)parser->line, field.text);
    }
    if (!is_number && !table->words[count].line) {
      table->words[count] = (struct word){field, parser->line};
    }
    if (count < table->columns) {
      row[count] = is_number ? number : NAN;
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
  *comment = '\0';
  if (is_blank_row(line)) {
    if (!parser->separator) {
      take_header(parser, remark);
    }
    return REC_OK;
  }
  if (!parser->separator) {
    parser->separator = find_separator(parser, line);
    if (!parser->separator && is_empty_row(line)) {
      parser->table->empty_rows++;
      return REC_OK;
    }
    if (!parser->separator) {
      take_header(parser, parser->text = line);
      return REC_OK;
    }
    parser->table->columns = survey_line(line, parser->separator).fields;
    read_header(parser);
    const struct survey above = survey_line(parser->text, parser->separator);
    if (above.fields == parser->table->columns && above.numbers > 0) {
      return BAD_INPUT("%s: '%.80s' may be a title or a damaged row; correct it, or start the line "
                       "with # if it is a comment",
                       parser->path, parser->text);
    }
  }
  return read_row(parser, line);
}

static void find_last_row(struct parser *parser, const char *text) {
  const char *last = "";
  for (const char *line = text; *line; line += strspn(line, "\r\n")) {
    last = strchr("#%!\r\n", line[strspn(line, empty_row_letters)]) ? last : line;
    line += strcspn(line, "\r\n");
  }
  append(parser->last_row, sizeof parser->last_row, "%.*s", (int)strcspn(last, "#%!\r\n"), last);
}

static rec_status parse(struct table *table, const char *path, char *text) {
  struct parser parser = {table, path, .header = "", .above = "", .text = ""};
  text += byte_order_mark_bytes(text);
  find_last_row(&parser, text);
  while (*text) {
    char *line = text;
    text = end_line(line);
    parser.line++;
    if (strlen(line) > MOST_LINE_BYTES) {
      return BAD_INPUT("%s, line %lld: it is over 1 MiB long; give a table with one k to a line",
                       path, (long long)parser.line);
    }
    TRY(read_line(&parser, line));
  }
  if (table->rows == 0) {
    return BAD_INPUT("%s has no row of two or more numbers; give columns of k and P", path);
  }
  return check_marks(&parser.marks, path);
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
  TRY(check_is_text(text, length, path));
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
