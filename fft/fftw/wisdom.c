#include "fft/fftw/wisdom.h"

#include "base/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char section_start[] = "(fftw-";
static const char section_end[] = "\n)\n";

static rec_status refuse(const struct wisdom_file *file, const char *reason) {
  return BAD_INPUT("the wisdom file %s %s; remove it to measure afresh, or give another --wisdom",
                   file->path, reason);
}

rec_status wisdom_refuse_damaged(const struct wisdom_file *file) {
  return refuse(file, "is damaged");
}

static rec_status refuse_other_file(const struct wisdom_file *file) {
  return BAD_INPUT("%s is not FFTW's wisdom, and is left as it is; give --wisdom a new file",
                   file->path);
}

static rec_status fail_reading(const struct wisdom_file *file) {
  return BAD_INPUT("cannot read the wisdom file %s: %s; check its path and its permissions",
                   file->path, strerror(errno));
}

/* Sets *bytes to one more than the most, if the file is longer. */
static rec_status read_text(struct wisdom_file *file, size_t *bytes) {
  struct stat status;
  if (stat(file->path, &status) != 0) {
    return errno == ENOENT ? REC_OK : fail_reading(file);
  }
  if (!S_ISREG(status.st_mode)) {
    return refuse_other_file(file);
  }
  FILE *stream = fopen(file->path, "rbe");
  if (!stream) {
    return fail_reading(file);
  }
  *bytes = fread(file->text, 1, MOST_WISDOM_BYTES + 1, stream);
  const rec_status result = ferror(stream) ? fail_reading(file) : REC_OK;
  fclose(stream);
  return result;
}

rec_status wisdom_read(struct wisdom_file *file, const char *blank) {
  size_t bytes = 0;
  file->text = calloc(MOST_WISDOM_BYTES + 2, 1);
  TRY(file->text ? read_text(file, &bytes) : NO_MEMORY("the wisdom file"));
  if (bytes > 0 && strncmp(file->text, section_start, strlen(section_start)) != 0) {
    return refuse_other_file(file);
  }
  if (bytes > MOST_WISDOM_BYTES) {
    return refuse(file, "is over 1 MiB");
  }
  for (const char *at = file->text, *end = NULL; at < file->text + bytes; at = end) {
    end = strstr(at, section_end);
    if (!end || strncmp(at, section_start, strlen(section_start)) != 0) {
      return wisdom_refuse_damaged(file);
    }
    if (strncmp(at, blank, strcspn(blank, " ") + 1) != 0) {
      return refuse(file, "is from another version of FFTW");
    }
    end += strlen(section_end);
    if (strncmp(at, blank, strcspn(blank, "\n")) == 0) {
      file->own = at;
      file->own_end = end;
    }
  }
  return REC_OK;
}

/* FFTW exports its lines in no fixed order. */
static bool has_news(const struct wisdom_file *file, const char *section) {
  for (const char *line = section; file->own && *line; line = strchr(line, '\n') + 1) {
    if (!memmem(file->own, (size_t)(file->own_end - file->own), line, strcspn(line, "\n"))) {
      return true;
    }
  }
  return !file->own;
}

/* A symbolic link is followed, and not replaced. */
rec_status wisdom_write(const struct wisdom_file *file, const char *section) {
  if (!has_news(file, section)) {
    return REC_OK;
  }
  char path[PATH_MAX];
  char temporary[PATH_MAX];
  canonical_path(file->path, path);
  const int before = file->own ? (int)(file->own - file->text) : MOST_WISDOM_BYTES;
  const int descriptor = temporary_create(path, NULL, temporary);
  bool is_saved = descriptor >= 0 &&
                  dprintf(descriptor, "%.*s%s%s", before, file->text, section,
                          file->own ? file->own_end : "") > 0 &&
                  fsync(descriptor) == 0;
  if (descriptor >= 0) {
    is_saved = close(descriptor) == 0 && is_saved && rename(temporary, path) == 0;
  }
  if (is_saved) {
    return REC_OK;
  }
  const int cause = errno;
  unlink(temporary);
  return FAIL(cause == ENOENT ? REC_BAD_INPUT : REC_SYSTEM_FAILURE,
              "cannot write the wisdom file %s: %s; give a --wisdom in a folder that has room and "
              "that you can write to",
              file->path, strerror(cause));
}
