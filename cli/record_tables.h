/* The small tables of an output. */
#ifndef CLI_RECORD_TABLES_H
#define CLI_RECORD_TABLES_H

#include "cli/job.h"

/* /power, as rows of k and each spectrum. */
rec_status record_power(struct job *job, int64_t rows, const double *k, const double *power);

/* All that the solve made. */
rec_status record_tables(struct job *job);

/* A field's column of the bands, such as "prior"; NULL if there is none. */
const double *band_column(const struct job *job, const char *name, int field, int64_t *rows);

#endif
