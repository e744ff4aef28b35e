/* What the words in a table's header say of its numbers. */
#ifndef IO_TABLES_NAMES_H
#define IO_TABLES_NAMES_H

#include <stdbool.h>

/* In either case. The list has a blank before and after each word. */
bool is_among(const char *word, const char *list);

/* 0 if `name` is not that of the column called `own`, and more the better it fits. It may leave out
 * the unit, and differ in case. */
int name_closeness(const char *own, const char *name);

enum meaning {
  MEANS_UNKNOWN,
  MEANS_WAVENUMBER, /* or a bin's edge */
  MEANS_NEITHER,    /* a count, a redshift or the like, which is neither k nor P */
  MEANS_LOGARITHM,
  /* The rest are spectra. */
  MEANS_POWER,
  MEANS_DELTA2,
  MEANS_DL,       /* l(l+1)C/2pi */
  MEANS_CMB,      /* such as TT, which is that in CAMB's files and C in others */
  MEANS_POTENTIAL /* CAMB's PP, which has further powers of l */
};

enum meaning meaning_of(const char *name);

enum claim { CLAIMS_NOTHING, MENTIONS_DL, CLAIMS_DL };

/* Whether a line of the title says that the table holds l(l+1)C/2pi. */
enum claim claim_of(const char *title);

#endif
