/* Which cells of a dataset hold no value, and what the user must be told of them. */
#ifndef IO_GAPS_H
#define IO_GAPS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* What is read as NaN. */
enum missing {
  MISSING_NONE,
  MISSING_IN_MASK,  /* as the next, but 0 and 1 always stand for themselves */
  MISSING_DECLARED, /* what attributes such as _FillValue name, and a sentinel fill */
  MISSING_OR_FILL   /* and every cell that was never written, whatever the fill value */
};

enum { MOST_DECLARED = 8 };

enum comparison { MARKS_EQUAL, MARKS_BELOW, MARKS_ABOVE };

/* A value that may stand for no value, as it is stored. */
struct marker {
  double value;
  const char *attribute; /* that declares it; NULL for a fill value */
  int64_t cells;         /* that hold it, of those read so far */
  enum comparison marks;
};

struct gaps {
  enum missing missing;
  int count;
  struct marker markers[MOST_DECLARED + 4];
  int64_t counted_end; /* cells are read in order, but more than once */
  int64_t unwritten_cells;
  double chosen_fill; /* which the writer meant unwritten cells to have */
  bool has_chosen_fill;
  bool is_bytes;        /* stored as integers of 8 bits */
  bool is_fill_a_value; /* even if it looks like a sentinel */

  /* The reader may set these until its first read. */
  bool is_never_negative; /* as counts and noise are */
  bool is_never_nan;      /* so that an unwritten cell is 0 in place of that */
};

/* Adds nothing if the value is there already, so attributes come first. */
void gaps_add_marker(struct gaps *gaps, double value, const char *attribute);

/* The end of a valid range. */
void gaps_add_limit(struct gaps *gaps, enum comparison marks, double limit, const char *attribute);

/* What a cell that was never written reads as. */
double gaps_unwritten_value(const struct gaps *gaps);

/* Turns the gaps among these consecutive cells to NaN. */
void gaps_mark(struct gaps *gaps, int64_t first, int64_t cells, double *values);

/* After a reading that is not to count. */
void gaps_count_anew(struct gaps *gaps);

/* A line for each guess that was made. */
void gaps_print_notes(const struct gaps *gaps, const char *label, FILE *stream);

#endif
