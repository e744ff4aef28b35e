#include "cli/sources.h"

#include "io/location_list.h"

#include <string.h>
#include <strings.h>

rec_status sources_parse(struct sources *sources, enum flag flag, const char *text,
                         const char *dataset) {
  const bool takes_numbers = flag >= FLAG_SIGMA && flag <= FLAG_EXPOSURE;
  sources->count = 0;
  for (const char *rest = text; sources->count == 0 || *rest++ == ',';) {
    const size_t length = first_entry_length(rest);
    if (length == 0 || sources->count == MOST_LAYERS) {
      return BAD_INPUT(
          "--%s %s has %s; give one, or one for each component or field between commas",
          flags[flag].name, text, length ? "too many entries" : "an empty entry");
    }
    char entry[2 * PATH_BYTES];
    snprintf(entry, sizeof entry, "%.*s", (int)length, rest);
    struct source *source = &sources->each[sources->count++];
    source->location.file[0] = '\0';
    if (!takes_numbers || !parse_numbers(entry, ',', &source->number, 1)) {
      location_parse(&source->location, entry, dataset);
    }
    rest += length;
  }
  return REC_OK;
}

bool find_beside(const struct dataset *data, const char *name, struct location *location) {
  return data->format && data->format->find_beside &&
         data->format->find_beside(data, name, location);
}

rec_status sources_find_beside(struct sources *sources, const struct data_set *set,
                               const char *name) {
  const struct dataset *with = NULL;
  const struct dataset *without = NULL;
  bool are_one = true;
  for (int i = 0; i < set->data.count && *name; i++) {
    const struct location *first = &sources->each[0].location;
    struct location *own = &sources->each[i].location;
    const bool is_found = find_beside(set->data.grid[i], name, own);
    *(is_found ? &with : &without) = set->data.grid[i];
    are_one = are_one && is_found && is_same_file(own->file, first->file) &&
              strcmp(own->dataset, first->dataset) == 0;
  }
  sources->count = !with ? 0 : are_one ? 1 : set->data.count;
  return with && without
             ? BAD_INPUT("%s has a %s beside it, but %s has none; give --%.*s for all components",
                         with->label, name, without->label, (int)strcspn(name, "_"), name)
             : REC_OK;
}

struct phrase name_numbered_as_data(const struct data_set *set, const char *name) {
  const char *own = strrchr(data_of(set)->location.dataset, '/');
  for (int i = 1; own && i < REC_MOST_SETS; i++) {
    if (strcasecmp(own + 1, numbered_name("data", i).text) == 0) {
      return numbered_name(name, i);
    }
  }
  return (struct phrase){""};
}
