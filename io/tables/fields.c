#include "io/tables/fields.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static const char blanks[] = " \t";
static const char digits[] = "0123456789";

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

static bool could_be_thousands(const char *field) {
  field += *field == '-';
  const size_t before = strspn(field, digits);
  return *field != '0' && before >= 1 && before <= 3 && strspn(field + before + 1, digits) == 3 &&
         !field[before + 4];
}

bool field_number(const char *field, struct marks *marks, double *number) {
  static const char *const missing[] = {"", "nan", "-nan", "na", "n/a"};
  for (int i = 0; i < COUNT_OF(missing); i++) {
    if (strcasecmp(field, missing[i]) == 0) {
      *number = NAN;
      return true;
    }
  }
  struct phrase plain = {""};
  append(plain.text, sizeof plain.text, "%s", field);
  char *comma = strchr(plain.text, ',');
  char *exponent = strpbrk(plain.text, "dD");
  if (comma) {
    *comma = '.';
  }
  if (exponent) {
    *exponent = 'e';
  }
  /* A field that fills the buffer was cut, perhaps before its exponent. */
  if (strlen(field) >= sizeof plain.text - 1 || !parse_numbers(plain.text, '\0', number, 1)) {
    return false;
  }
  marks->point |= !comma && strchr(field, '.');
  marks->comma |= comma != NULL;
  marks->certain_comma |= comma && !could_be_thousands(field);
  return true;
}
