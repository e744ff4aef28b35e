#include "io/fits/gzip.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

const char *gzip_file(const char *source, const char *destination) {
  static char piece[1 << 16];
  errno = 0;
  FILE *plain = fopen(source, "rbe");
  /* The fastest level, since real numbers shrink little at any. */
  gzFile packed = plain ? gzopen(destination, "wb1e") : NULL;
  bool good = packed;
  for (size_t bytes = 0; good && (bytes = fread(piece, 1, sizeof piece, plain)) > 0;) {
    good = gzwrite(packed, piece, (unsigned)bytes) > 0;
  }
  good = good && !ferror(plain);
  const int cause = errno;
  const bool is_closed = packed && gzclose(packed) == Z_OK;
  const char *reason = good && is_closed ? NULL : strerror(good ? errno : cause);
  if (plain) {
    fclose(plain);
  }
  return reason;
}
