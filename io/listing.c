#include "io/listing.h"

#include <string.h>

static bool is_among(const char *path, const char *names) {
  char word[PATH_BYTES];
  snprintf(word, sizeof word, " %s ", strrchr(path, '/') + 1);
  return strstr(names, word);
}

static bool seeks_data(const struct listing *listing) {
  return strcmp(listing->location->dataset, "/data") == 0;
}

/* These are the data only in a file that has no other grid. */
static bool is_last_resort(const struct listing *listing, const char *path) {
  return seeks_data(listing) && is_among(path, " field weight ");
}

/* An array that has a meaning of its own stands in for no other. The default's name counts in any
 * group. */
static bool is_candidate(const struct listing *listing, const char *path, const struct axes *axes) {
  static const char taken[] =
      " data sigma variance weight exposure mask power truth field box anisotropy psf ";
  const bool is_grid = !axes || without_singletons(axes).ndim >= 2;
  const bool is_matlabs_own = path[1] == '#';
  return strcmp(strrchr(path, '/'), listing->location->dataset) == 0 ||
         (is_grid && !is_matlabs_own && (!is_among(path, taken) || is_last_resort(listing, path)));
}

static void add_entry(char *text, size_t size, int number, const char *path, const char *shape) {
  if (number < MOST_LISTED) {
    append(text, size, "%s%s (%s)", number ? ", " : "", path, shape);
  } else if (number == MOST_LISTED) {
    append(text, size, " and more");
  }
}

void listing_add(struct listing *listing, const char *path, const struct axes *axes) {
  const struct phrase shape = !axes            ? (struct phrase){"unreadable"}
                              : axes->ndim > 0 ? integers_text(axes->shape, axes->ndim, "x")
                                               : (struct phrase){"scalar"};
  add_entry(listing->text, sizeof listing->text, listing->arrays++, path, shape.text);
  if (is_candidate(listing, path, axes) && listing->grids++ < MOST_CANDIDATES) {
    snprintf(listing->grid[listing->grids - 1].path, sizeof listing->grid->path, "%s", path);
    listing->grid[listing->grids - 1].shape = shape;
  }
}

/* An ancillary variable is not the data, but may well be their noise or mask. */
const char *listing_attribute(const struct listing *listing, int index) {
  static const char *const names[] = {"coordinates",  "bounds",        "climatology",
                                      "grid_mapping", "cell_measures", "ancillary_variables"};
  return index < COUNT_OF(names) - !seeks_data(listing) ? names[index] : NULL;
}

void listing_pass_over(struct listing *listing, const char *names) {
  for (names += strspn(names, " :/"); *names; names += strspn(names, " :/")) {
    char word[PATH_BYTES];
    snprintf(word, sizeof word, " %.*s ", (int)strcspn(names, " :/"), names);
    if (!strstr(listing->auxiliary, word)) {
      append(listing->auxiliary, sizeof listing->auxiliary, "%s", word);
    }
    names += strcspn(names, " :/");
  }
}

static bool is_auxiliary(const struct listing *listing, const char *path) {
  return is_among(path, listing->auxiliary) || is_among(path, " lat lon latitude longitude ") ||
         has_ending(path, "_bnds _bounds");
}

rec_status listing_choose(struct listing *listing) {
  struct location *location = listing->location;
  char text[sizeof listing->text] = "";
  int count = 0;
  int last = 0;
  for (int round = 0; round < 2 && count == 0; round++) {
    for (int i = 0; i < listing->grids && i < MOST_CANDIDATES; i++) {
      const char *path = listing->grid[i].path;
      if (!is_auxiliary(listing, path) && (round > 0 || !is_last_resort(listing, path))) {
        add_entry(text, sizeof text, count++, path, listing->grid[i].shape.text);
        last = i;
      }
    }
  }
  const bool is_clear = listing->grids == 1 || (count == 1 && listing->grids <= MOST_CANDIDATES);
  if (location->is_default && is_clear) {
    snprintf(location->dataset, sizeof location->dataset, "%s", listing->grid[last].path);
    return REC_OK;
  }
  const bool has_several = location->is_default && count > 1;
  return BAD_INPUT("%s has no dataset %s; %s %s; name the one to use as %s:DATASET", location->file,
                   location->dataset, has_several ? "its grids are" : "it has",
                   has_several       ? text
                   : listing->arrays ? listing->text
                                     : "none",
                   location->file);
}
