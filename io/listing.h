/* The arrays in a file, from which one is chosen if the user named none. */
#ifndef IO_LISTING_H
#define IO_LISTING_H

#include "io/axes.h"
#include "io/location.h"

enum { MOST_LISTED = 24, MOST_CANDIDATES = 64 };

/* It starts zeroed, but for the location. */
struct listing {
  struct location *location; /* that was sought in vain */
  int arrays, grids;
  char text[2048];
  struct {
    char path[512];
    struct phrase shape;
  } grid[MOST_CANDIDATES];
  char auxiliary[4096]; /* names of arrays that describe others, each between blanks */
};

/* `path` starts with a slash. `axes` is NULL for an array that cannot be opened. */
void listing_add(struct listing *listing, const char *path, const struct axes *axes);

/* The attributes by which CF says that some arrays only describe others; NULL past the last. */
const char *listing_attribute(const struct listing *listing, int index);

/* Takes the text of such an attribute. */
void listing_pass_over(struct listing *listing, const char *names);

/* A default gives way to the one grid, if there is just one. Otherwise the message lists them. */
rec_status listing_choose(struct listing *listing);

#endif
