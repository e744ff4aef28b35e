/* The lines of a text file or a pipe of any length, which may be gzipped. */
#ifndef IO_TABLES_LINES_H
#define IO_TABLES_LINES_H

#include "io/tables/fields.h"

#include <zlib.h>

enum { LINES_BYTES = MOST_LINE_BYTES + (1 << 18) }; /* with zlib's */

struct lines {
  const char *path;
  gzFile file;
  char *buffer;
  char
      *next; /* a string of the lines that were read and not yet taken; the last may be cut short */
  bool has_ended; /* so that `next` is all that is left */
  int64_t number; /* of the last line taken, from 1 */
};

/* Reads the first MOST_LINE_BYTES. It must start zeroed, and be closed whether or not this
 * succeeds. */
rec_status lines_open(struct lines *lines, const char *path);
void lines_close(struct lines *lines);

/* *line lasts until the next call, and is NULL after the last. */
rec_status lines_next(struct lines *lines, char **line);

#endif
