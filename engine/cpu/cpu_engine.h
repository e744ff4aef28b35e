/* The engine on the CPU. Each pass applies its kernel while a piece of the grid is in cache: cell
 * kernels with the transforms along the last two axes, and mode kernels with that along the first.
 *
 * Vectors of modes are [line][n1][n0], for this rank's share of the n2 / 2 + 1 lines. */
#ifndef ENGINE_CPU_CPU_ENGINE_H
#define ENGINE_CPU_CPU_ENGINE_H

#include "base/grid.h"
#include "engine/call.h"
#include "engine/cpu/algebra.h"
#include "fft/simd/lines.h"

struct cpu_engine {
  const struct grid *grid;
  const struct team *team;
  struct algebra algebra;

  /* Rows are numbered through the slab. A strip of them is transformed together, and one thread
   * takes whole planes, or strips in a map. */
  int64_t strip, row_grain;

  /* Between passes a plane of the buffer holds `columns` complex numbers, [half][n1]. */
  void *buffer;
  bool whole_tables;
  int64_t half, columns, tile_columns;
  int64_t complex_bytes, plane_bytes, row_bytes, across_bytes, column_bytes;

  /* Over several ranks a plane is cut into a piece for each, in `exchange`: [rank][plane][piece].
   * Its transpose, in the buffer, is this rank's piece of every plane. With one rank the piece is
   * the plane. */
  struct communicator *communicator;
  void *exchange;
  int64_t first_line, own_columns, piece_columns, piece_bytes, block_bytes;
  bool is_connected;

  struct lines lines[3]; /* along each axis */
  struct {
    int64_t strip, bundles, spare, plane, uncut, tile, tables[MOST_TABLES_READ];
  } scratch;
};

struct engine;

/* Part of engine_plan. */
void cpu_engine_plan(struct engine *engine, struct arena *arena);

#endif
