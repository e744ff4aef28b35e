/* The state of the engine on the CPU.
 *
 * Each pass applies its kernel while a piece of the grid is in cache: cell kernels with the
 * transforms along the last two axes, and mode kernels with that along the first. The passes are
 * the same whichever library transforms the lines, and so is the order of modes: vectors of them
 * are [line][n1][n0], for this rank's share of the n2 / 2 + 1 lines. */
#ifndef ENGINE_CPU_CPU_STATE_H
#define ENGINE_CPU_CPU_STATE_H

#include "base/communicator.h"
#include "engine/call.h"
#include "engine/cpu/algebra.h"
#include "fft/fftw/batch_plan.h"
#include "fft/simd/line_plan.h"

struct cpu_engine {
  const struct grid *grid;
  const struct team *team;
  const struct cpu_transforms *transforms;
  struct algebra algebra;
  enum precision precision;
  bool whole_tables;
  int64_t half, columns; /* n2 / 2 + 1, and that times n1 */
  int64_t complex_bytes, row_bytes;

  /* The library sets these. It takes a batch of lines at a time along each axis; a batch of rows is
   * a strip. One thread takes whole planes, or strips in a map, and whole tiles of columns. */
  int64_t batch[3], tile_columns;
  int64_t column_bytes; /* from one transformed column of a batch to the next */
  int64_t overhang;     /* that it may touch, past a plane's last column */
  bool pads_thin_planes;
  union {
    struct line_plan simd[3];
    struct batch_plan fftw[3];
  };

  /* Between passes a plane of the buffer holds `columns` complex numbers, [half][n1]. */
  void *buffer;
  int64_t plane_bytes;
  int64_t columns_per_call; /* of a mode kernel, at most */

  /* Over several ranks a plane is cut into a piece for each, in `exchange`: [rank][plane][piece].
   * Its transpose, in the buffer, is this rank's piece of every plane. With one rank the piece is
   * the plane. */
  struct communicator *communicator;
  void *exchange;
  int64_t first_line, own_columns, piece_columns, piece_bytes, block_bytes;
  bool is_connected;

  /* Offsets in each thread's own memory. */
  struct {
    int64_t strip, uncut, tile, tables[MOST_TABLES_READ];
    int64_t plane, stage, spare; /* the library's */
  } scratch;
};

#endif
