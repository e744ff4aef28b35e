/* The dimensions and coordinates on which an output's grids lie. */
#ifndef IO_NETCDF_FRAME_H
#define IO_NETCDF_FRAME_H

#include "io/netcdf/library.h"
#include "io/output.h"

/* A netCDF file that is being written. Its first failure is kept in `output`. */
struct frame {
  struct output *output;
  int root;
  struct axes axes; /* of a grid: the input's, which may include some of one cell */
  int dimensions[MOST_AXES];
  char coordinates[1024], grid_mapping[1024]; /* each grid's attributes; or empty */
};

void frame_check(const struct frame *frame, int status);

/* Writes nothing for an empty text. */
void frame_put_text(const struct frame *frame, int group, int id, const char *name,
                    const char *text);

/* Defines and writes them, for grids of this shape. */
void frame_write(struct frame *frame, const struct axes *grid, const struct dataset *origin,
                 const char *box_unit);

/* The most memory that takes. */
int64_t frame_bytes(const struct dataset *origin);

#endif
