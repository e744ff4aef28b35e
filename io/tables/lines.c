#include "io/tables/lines.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static rec_status refill(struct lines *lines) {
  const size_t kept = strlen(lines->next);
  if (kept == MOST_LINE_BYTES) {
    return BAD_INPUT("%s, line %lld: it is over 1 MiB long; give a table with one point to a line",
                     lines->path, (long long)lines->number + 1);
  }
  lines->next = memmove(lines->buffer, lines->next, kept);
  const int wanted = MOST_LINE_BYTES - (int)kept;
  const int count = gzread(lines->file, lines->buffer + kept, (unsigned)wanted);
  int error = Z_OK;
  gzerror(lines->file, &error);
  if (error == Z_MEM_ERROR) {
    return NO_MEMORY(lines->path);
  }
  if (count < 0 || error != Z_OK) {
    return error == Z_ERRNO
               ? BAD_INPUT("cannot read %s: %s; check the path", lines->path, strerror(errno))
               : BAD_INPUT("cannot unpack %s, which is damaged or cut short; copy it again",
                           lines->path);
  }
  lines->has_ended = count < wanted;
  lines->buffer[kept + (size_t)count] = '\0';
  return check_is_text(lines->buffer + kept, (size_t)count, lines->path);
}

rec_status lines_open(struct lines *lines, const char *path) {
  lines->path = path;
  if (!(lines->next = lines->buffer = calloc(MOST_LINE_BYTES + 1, 1))) {
    return NO_MEMORY(path);
  }
  if (!(lines->file = gzopen(path, "rbe"))) {
    return BAD_INPUT("cannot read %s: %s; check the path", path, strerror(errno));
  }
  TRY(refill(lines));
  lines->next += byte_order_mark_bytes(lines->next);
  return REC_OK;
}

void lines_close(struct lines *lines) {
  if (lines->file) {
    gzclose(lines->file);
  }
  free(lines->buffer);
}

/* A carriage return at the end of what was read may be half of a line ending. */
static bool has_whole_line(const char *text) {
  const char *end = text + strcspn(text, "\r\n");
  return *end == '\n' || (*end && end[1]);
}

rec_status lines_next(struct lines *lines, char **line) {
  while (!lines->has_ended && !has_whole_line(lines->next)) {
    TRY(refill(lines));
  }
  *line = *lines->next ? lines->next : NULL;
  lines->next = end_line(lines->next);
  lines->number++;
  return REC_OK;
}
