/* From a table as it was saved to rows of k and P, or to the reason why that would be a guess. */
#ifndef IO_TABLES_POWER_H
#define IO_TABLES_POWER_H

#include "io/tables/cross.h"

#define POWER_FORMS "linear, log10, delta2, log10-delta2 or dl"

struct power_format {
  int columns[1 + MOST_SPECTRA]; /* of k and each spectrum, from 1; zeros if the user did not say */
  const char *form;              /* one of POWER_FORMS; NULL if the user did not say */
  int ndim;          /* Delta^2 is k^3 P / 2 pi^2 in a cube, and k^2 P / 2 pi on a map */
  bool has_no_flags; /* with which the user could say more of it */
  bool keeps_zero;   /* a row at k = 0 */
  int fields; /* 0 stands for 1. Among the columns of several, 0 is a cross spectrum of zeros */
};

struct power {
  int64_t rows;
  double *k, *power; /* in rising order of k; a row of `power` has each spectrum */
  char note[256];    /* what was assumed or left out; empty if nothing */
};

/* `power` must start zeroed, and be freed whether or not this succeeds. */
rec_status power_from_table(struct power *power, const struct table *table, const char *label,
                            const struct power_format *format);
void power_free(struct power *power);

#endif
