#include "io/location_list.h"

#include <string.h>
#include <unistd.h>

/* The longest start of the text that names a file, and after which a name could end; or 0. */
static size_t file_length(const char *text) {
  for (size_t length = strlen(text); length > 0; length--) {
    char path[PATH_BYTES];
    if (strchr(":[,", text[length]) && length < sizeof path) {
      snprintf(path, sizeof path, "%.*s", (int)length, text);
      if (access(path, F_OK) == 0) {
        return length;
      }
    }
  }
  return 0;
}

static bool starts_with_number(const char *text) {
  struct phrase first = {""};
  append(first.text, sizeof first.text, "%.*s", (int)strcspn(text, ","), text);
  return parse_numbers(first.text, ',', &(double){0}, 1) == 1;
}

size_t first_entry_length(const char *text) {
  const size_t file = file_length(text);
  const bool is_whole = file > 0 ? text[file] != ':' : starts_with_number(text);
  int depth = 0;
  const char *at = text + file;
  for (; *at; at++) {
    depth += (*at == '[') - (*at == ']');
    if (*at == ',' && depth <= 0 && (is_whole || file_length(at + 1) > 0)) {
      break;
    }
  }
  return (size_t)(at - text);
}
