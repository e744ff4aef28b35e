/* Where a flag's grids are: one array, or a file or a number for each component or field. */
#ifndef CLI_SOURCES_H
#define CLI_SOURCES_H

#include "cli/job.h"

struct sources {
  int count; /* 0 if there is none */
  struct source {
    struct location location; /* with no file for a number */
    double number;
  } each[MOST_LAYERS];
};

/* `dataset` is the default in each file. */
rec_status sources_parse(struct sources *sources, enum flag flag, const char *text,
                         const char *dataset);

/* The dataset `name` beside each of the set's components. It is refused if only some have one. */
rec_status sources_find_beside(struct sources *sources, const struct data_set *set,
                               const char *name);

/* The name of the set's own noise or mask, if its data are numbered as simulate writes them: for
 * data_2 it is sigma_2. Else empty. */
struct phrase name_numbered_as_data(const struct data_set *set, const char *name);

bool find_beside(const struct dataset *data, const char *name, struct location *location);

#endif
