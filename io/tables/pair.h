/* A spectrum whose k and P are separate datasets of one file. */
#ifndef IO_TABLES_PAIR_H
#define IO_TABLES_PAIR_H

#include "io/tables/table.h"

struct pair {
  struct location k, power;
};

/* `place` is a group, a file's default, or P itself. Without `names`, of k and P, it takes those
 * that have usual names, if there is just one of each and `place` is no table already. */
bool pair_find(struct pair *pair, const struct location *place, const struct phrase *names);

/* `origin` is opened as P. */
rec_status pair_read(struct table *table, struct dataset *origin, const struct pair *pair);

#endif
