/* The file that --wisdom names: sections as FFTW exports them, one after another. The first line of
 * each names FFTW's version, the precision and the set of solvers, which MPI and threads enlarge.
 * A planner can use only the section with its own first line, and leaves the others as they are. */
#ifndef FFT_FFTW_WISDOM_H
#define FFT_FFTW_WISDOM_H

#include "base/error.h"

/* Room for hundreds of shapes. It is held as text, as FFTW's table, and as the text to write. */
enum { MOST_WISDOM_BYTES = 1 << 20, WISDOM_COPIES = 3 };

struct wisdom_file {
  const char *path;
  char *text;                /* for the caller to free */
  const char *own, *own_end; /* this planner's section of it, or NULL */
};

/* `blank` is what the planner exports with no wisdom. A missing file counts as empty. */
rec_status wisdom_read(struct wisdom_file *file, const char *blank);

/* Replaces the planner's section, or adds it, in one step; unless it has nothing new. */
rec_status wisdom_write(const struct wisdom_file *file, const char *section);

rec_status wisdom_refuse_damaged(const struct wisdom_file *file);

#endif
