#include "io/tables/spool.h"

#include "base/grid.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK_NUMBERS = 1 << 18 };

static const char *folder(void) {
  const char *chosen = getenv("TMPDIR");
  return chosen && *chosen ? chosen : P_tmpdir;
}

static rec_status failure(const struct spool *spool) {
  return FAIL(REC_SYSTEM_FAILURE,
              "cannot keep the numbers of %s in a temporary file in %s: %s; set TMPDIR to a folder "
              "with room for 8 bytes a field, or save the table as HDF5, FITS or .npy",
              spool->label, folder(), strerror(errno));
}

rec_status spool_open(struct spool *spool, int64_t columns, const char *label, int64_t *bytes) {
  /* An odd number of rows keeps the columns out of each other's cache lines. */
  *spool = (struct spool){label, columns, .block_rows = BLOCK_NUMBERS / columns | 1};
  const size_t numbers = (size_t)(spool->block_rows * columns);
  *bytes += (int64_t)(sizeof(double) * numbers) + BUFSIZ;
  return (spool->block = calloc(numbers, sizeof(double))) ? REC_OK : NO_MEMORY(label);
}

void spool_close(struct spool *spool) {
  if (spool->file) {
    fclose(spool->file);
  }
  free(spool->block);
}

static rec_status create_file(struct spool *spool) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/reconstruct-XXXXXX", folder());
  const int descriptor = mkostemp(path, O_CLOEXEC);
  if (descriptor < 0) {
    return failure(spool);
  }
  unlink(path);
  if (!(spool->file = fdopen(descriptor, "w+b"))) {
    close(descriptor);
    return NO_MEMORY(spool->label);
  }
  return REC_OK;
}

static rec_status write_block(struct spool *spool) {
  TRY(spool->file ? REC_OK : create_file(spool));
  const size_t numbers = (size_t)(spool->block_rows * spool->columns);
  return fwrite(spool->block, sizeof(double), numbers, spool->file) == numbers ? REC_OK
                                                                               : failure(spool);
}

rec_status spool_add_row(struct spool *spool, const double *row) {
  const int64_t place = spool->rows % spool->block_rows;
  TRY(place == 0 && spool->rows > 0 ? write_block(spool) : REC_OK);
  for (int64_t column = 0; column < spool->columns; column++) {
    spool->block[column * spool->block_rows + place] = row[column];
  }
  spool->rows++;
  return REC_OK;
}

rec_status spool_finish(struct spool *spool) {
  return !spool->file || fflush(spool->file) == 0 ? REC_OK : failure(spool);
}

/* The last block is still in memory. */
rec_status spool_read(const struct spool *spool, int64_t column, int64_t first, int64_t rows,
                      double *values) {
  const int64_t length = spool->block_rows;
  for (int64_t part = 0; rows > 0; first += part, values += part, rows -= part) {
    part = least(rows, length - first % length);
    const int64_t block = first / length;
    const int64_t place = column * length + first % length;
    const size_t bytes = sizeof(double) * (size_t)part;
    const off_t offset = (block * length * spool->columns + place) * (off_t)sizeof(double);
    if (block == (spool->rows - 1) / length) {
      memcpy(values, spool->block + place, bytes);
    } else if (pread(fileno(spool->file), values, bytes, offset) != (ssize_t)bytes) {
      return failure(spool);
    }
  }
  return REC_OK;
}
