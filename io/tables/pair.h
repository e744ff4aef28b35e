/* A spectrum whose k and P are separate datasets of one file. */
#ifndef IO_TABLES_PAIR_H
#define IO_TABLES_PAIR_H

#include "io/tables/cross.h"

/* As the user gave them: k, and then each spectrum. An empty one is a column of zeros. */
struct column_names {
  int count;
  struct phrase each[1 + MOST_SPECTRA];
};

struct pair {
  struct location k, power;
  char group[PATH_BYTES];
  const struct column_names *names; /* or NULL; any after the second are sought in that group */
};

/* `place` is a group, a file's default, or P itself. Without `names` it takes those
 * that have usual names, if there is just one of each and `place` is no table already. */
bool pair_find(struct pair *pair, const struct location *place, const struct column_names *names);

/* `origin` is opened as P. */
rec_status pair_read(struct table *table, struct dataset *origin, const struct pair *pair);

#endif
