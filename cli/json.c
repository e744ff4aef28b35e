#include "cli/json.h"

#include <math.h>

struct phrase json_number_text(double number) {
  return isfinite(number) ? number_text(number) : (struct phrase){"null"};
}

int utf8_length(const unsigned char *at) {
  const int length = *at < 0x80                 ? 1
                     : *at < 0xc2 || *at > 0xf4 ? 0
                                                : 2 + (*at >= 0xe0) + (*at >= 0xf0);
  for (int i = 1; i < length; i++) {
    if ((at[i] & 0xc0) != 0x80) {
      return 0;
    }
  }
  return length;
}

void print_json_text(const char *text) {
  if (!text) {
    fputs("null", stdout);
    return;
  }
  putchar('"');
  for (const unsigned char *at = (const unsigned char *)text; *at;) {
    const int length = utf8_length(at);
    if (length == 0 || *at < ' ' || *at == '"' || *at == '\\') {
      printf("\\u%04x", length == 0 ? 0xfffd : *at);
      at++;
    } else {
      fwrite(at, 1, (size_t)length, stdout);
      at += length;
    }
  }
  putchar('"');
}
