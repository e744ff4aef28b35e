#include "io/tables/fields.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static const char blanks[] = " \t";
static const char digits[] = "0123456789";

const char comment_marks[] = "#%!";
const char empty_row_letters[] = ";,\t \"";

rec_status check_is_text(const char *text, size_t length, const char *path) {
  return memchr(text, '\0', length)
             ? BAD_INPUT("%s is binary or UTF-16; save the table as UTF-8 text, or as .npy or HDF5",
                         path)
             : REC_OK;
}

size_t byte_order_mark_bytes(const char *text) {
  static const char mark[] = "\xEF\xBB\xBF";
  return strncmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

char *end_line(char *line) {
  char *end = line + strcspn(line, "\r\n");
  char *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
  *end = '\0';
  return next;
}

bool is_blank_row(const char *line) { return !line[strspn(line, empty_row_letters)]; }

bool is_rule(const char *line) { return !line[strspn(line, " \t-=_*+|")]; }

static bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

bool next_field(const char **line, char separator, struct phrase *field) {
  const char *at = *line;
  if (at && separator == ' ') {
    at += strspn(at, blanks);
  }
  if (!at || (separator == ' ' && !*at)) {
    return false;
  }
  size_t length = 0;
  for (bool quoted = false; *at; at++) {
    if (*at == '"') {
      quoted = !quoted;
    } else if (!quoted && (separator == ' ' ? is_blank(*at) : *at == separator)) {
      break;
    } else if (length < sizeof field->text - 1 && (length > 0 || !is_blank(*at))) {
      field->text[length++] = *at;
    }
  }
  while (length > 0 && is_blank(field->text[length - 1])) {
    length--;
  }
  field->text[length] = '\0';
  *line = *at ? at + 1 : NULL;
  return true;
}

static int open_brackets(const char *text) {
  int depth = 0;
  for (; *text; text++) {
    depth += (*text == '(' || *text == '[') - (*text == ')' || *text == ']');
  }
  return depth;
}

int64_t split_names(const char *header, char separator, struct phrase *names, int64_t most) {
  int64_t count = 0;
  int64_t named = 0;
  int depth = 0;
  memset(names, 0, (size_t)most * sizeof *names);
  for (struct phrase field; next_field(&header, separator, &field);) {
    const bool continues =
        separator == ' ' && count > 0 && (depth > 0 || strspn(field.text, "([") > 0);
    const size_t figures = strspn(field.text, digits);
    const char *name = field.text + (figures > 0 && field.text[figures] == ':' ? figures + 1 : 0);
    depth += open_brackets(name);
    count += !continues;
    named = *name ? count : named;
    if (count <= most) {
      append(names[count - 1].text, sizeof *names, "%s%s", continues ? " " : "", name);
    }
  }
  return named;
}

static bool could_be_thousands(const char *field) {
  field += *field == '-';
  const size_t before = strspn(field, digits);
  return *field != '0' && before >= 1 && before <= 3 && strspn(field + before + 1, digits) == 3 &&
         !field[before + 4];
}

bool field_number(const char *field, struct marks *marks, double *number) {
  static const char *const missing[] = {"", "nan", "-nan", "na", "n/a"};
  /* A field that fills the buffer was cut, perhaps before its exponent. */
  if (strlen(field) >= sizeof(struct phrase) - 1) {
    return false;
  }
  if (!strpbrk(field, ",dD") && parse_numbers(field, '\0', number, 1)) {
    marks->point |= strchr(field, '.') != NULL;
    return true;
  }
  for (int i = 0; i < COUNT_OF(missing); i++) {
    if (strcasecmp(field, missing[i]) == 0) {
      *number = NAN;
      return true;
    }
  }
  struct phrase plain;
  memcpy(plain.text, field, strlen(field) + 1);
  char *comma = strchr(plain.text, ',');
  char *exponent = strpbrk(plain.text, "dD");
  if (comma) {
    *comma = '.';
  }
  if (exponent) {
    *exponent = 'e';
  }
  if (!parse_numbers(plain.text, '\0', number, 1)) {
    return false;
  }
  marks->point |= !comma && strchr(field, '.');
  marks->comma |= comma != NULL;
  marks->certain_comma |= comma && !could_be_thousands(field);
  return true;
}

rec_status check_marks(const struct marks *marks, const char *label) {
  return marks->comma && (marks->point || !marks->certain_comma)
             ? BAD_INPUT("%s has commas that may mark decimals or thousands; save it with decimal "
                         "points and no thousands separators",
                         label)
             : REC_OK;
}
