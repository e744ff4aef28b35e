/* Values in JSON. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include "base/text.h"

/* null unless it is finite. */
struct phrase json_number_text(double number);

/* Of the character that starts here; 0 if none does. */
int utf8_length(const unsigned char *at);

/* On stdout, or null. A byte that is no part of UTF-8 becomes the replacement character. */
void print_json_text(const char *text);

#endif
