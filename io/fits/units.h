/* A FITS file's units, the primary one and the extensions; and which of them a user means. */
#ifndef IO_FITS_UNITS_H
#define IO_FITS_UNITS_H

#include "io/fits/header.h"

enum content { HOLDS_NOTHING, HOLDS_IMAGE, HOLDS_TABLE };

struct unit {
  int number; /* from 0, as astropy counts */
  enum content content;
  struct phrase name; /* EXTNAME */
};

/* Moves there; false past the last. */
bool unit_at(fitsfile *file, int number, struct unit *unit);

/* Its EXTNAME, or else its number. */
struct phrase unit_label(const struct unit *unit);

/* By its EXTNAME or its number. */
bool unit_is_named(const struct unit *unit, const char *name);

/* Moves to the first with that content and name, if there is one. Returns how many there are. */
int find_unit(fitsfile *file, enum content content, const char *name, struct unit *unit);

struct unit_list {
  char text[400];
};

/* As "1 SCI, 2 ERR, 3 EVENTS (a table)", or "none". The file stays where it stood. */
struct unit_list list_units(fitsfile *file);

/* Moves to the primary unit. */
bool is_our_file(fitsfile *file);

/* Moves to the image that the dataset's location means, and adds to its label and its note. */
rec_status choose_image(fitsfile *file, struct dataset *dataset);

#endif
