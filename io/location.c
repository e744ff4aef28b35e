#include "io/location.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

void location_set(struct location *location, const char *file, size_t file_length,
                  const char *dataset) {
  location->is_default = false;
  location->slice.text[0] = '\0';
  snprintf(location->file, sizeof location->file, "%.*s", (int)file_length, file);
  snprintf(location->dataset, sizeof location->dataset, "/%s", dataset + (dataset[0] == '/'));
}

/* File names may hold colons too, so the longest part that names a file is the file. */
static void parse_names(struct location *location, const char *text, const char *default_dataset) {
  for (size_t length = strlen(text); length > 0; length--) {
    if (text[length] == ':' || text[length] == '\0') {
      const bool names_dataset = text[length] && text[length + 1];
      location_set(location, text, length, names_dataset ? text + length + 1 : default_dataset);
      location->is_default = !names_dataset;
      if (access(location->file, F_OK) == 0) {
        return;
      }
    }
  }
  location_set(location, text, strlen(text), default_dataset);
}

void location_parse(struct location *location, const char *text, const char *default_dataset) {
  const char *slice = strrchr(text, '[');
  if (!slice || slice == text || strlen(slice) >= sizeof location->slice.text ||
      strcmp(slice + 1 + strspn(slice + 1, "0123456789+-:,. "), "]") != 0 ||
      access(text, F_OK) == 0) {
    slice = text + strlen(text);
  }
  char names[2 * PATH_BYTES];
  snprintf(names, sizeof names, "%.*s", (int)(slice - text), text);
  parse_names(location, names, default_dataset);
  append(location->slice.text, sizeof location->slice.text, "%s", slice);
}

bool location_find_beside(struct location *location, const struct location *beside,
                          const char *name, bool (*holds)(const void *file, const char *path),
                          const void *file) {
  location_set(location, beside->file, strlen(beside->file), beside->dataset);
  strrchr(location->dataset, '/')[1] = '\0';
  append(location->dataset, sizeof location->dataset, "%s", name);
  if (!holds(file, location->dataset)) {
    location_set(location, beside->file, strlen(beside->file), name);
  }
  return holds(file, location->dataset) && strcmp(location->dataset, beside->dataset) != 0;
}

rec_status location_names_nothing(const struct location *location) {
  return location->is_default
             ? REC_OK
             : BAD_INPUT("%s holds one array, which has no name; give the file alone",
                         location->file);
}

bool is_same_file(const char *path, const char *other_path) {
  struct stat one;
  struct stat other;
  return stat(path, &one) == 0 && stat(other_path, &other) == 0 && one.st_dev == other.st_dev &&
         one.st_ino == other.st_ino;
}

bool has_ending(const char *name, const char *endings) {
  for (size_t length = 0; *endings; endings += length + (endings[length] == ' ')) {
    length = strcspn(endings, " ");
    if (length <= strlen(name) && strncasecmp(name + strlen(name) - length, endings, length) == 0) {
      return true;
    }
  }
  return false;
}

size_t read_start(const char *path, char *start, size_t size) {
  memset(start, 0, size);
  struct stat status;
  FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
  if (!file) {
    return 0;
  }
  const size_t length = fread(start, 1, size - 1, file);
  fclose(file);
  return length;
}
