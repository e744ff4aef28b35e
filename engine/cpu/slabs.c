#include "engine/cpu/slabs.h"

#include "fft/fftw/planner.h"

#include <string.h>

/* The transposes are FFTW's, whichever library transforms. */
rec_status slabs_connect(struct cpu_engine *cpu) {
  planner_lock();
  const rec_status status = cpu->communicator->connect(
      cpu->communicator, cpu->precision,
      &(struct exchanges){cpu->block_bytes, {cpu->exchange, cpu->buffer}});
  planner_unlock();
  cpu->is_connected = true;
  return status;
}

void slabs_disconnect(struct cpu_engine *cpu) {
  if (cpu->is_connected) {
    planner_lock();
    cpu->communicator->disconnect(cpu->communicator, cpu->precision);
    planner_unlock();
  }
  cpu->is_connected = false;
}

static char *column_at(const struct cpu_engine *cpu, int64_t plane, int64_t column) {
  return (char *)cpu->exchange + column / cpu->piece_columns * cpu->block_bytes +
         plane * cpu->piece_bytes + column % cpu->piece_columns * cpu->complex_bytes;
}

char *slabs_find(const struct cpu_engine *cpu, int64_t plane, int64_t first, int64_t count) {
  return first % cpu->piece_columns + count <= cpu->piece_columns ? column_at(cpu, plane, first)
                                                                  : NULL;
}

void slabs_copy(const struct cpu_engine *cpu, int64_t plane, int64_t first, int64_t count,
                char *columns, bool to_pieces) {
  for (int64_t done = 0, run = 0; done < count; done += run) {
    run = least(count - done, cpu->piece_columns - (first + done) % cpu->piece_columns);
    char *piece = column_at(cpu, plane, first + done);
    char *own = columns + done * cpu->complex_bytes;
    memcpy(to_pieces ? piece : own, to_pieces ? own : piece, (size_t)(run * cpu->complex_bytes));
  }
}

int64_t slabs_transpose(const struct cpu_engine *cpu, bool back) {
  cpu->communicator->transpose(cpu->communicator, cpu->precision, back);
  return (cpu->communicator->ranks - 1) * cpu->block_bytes;
}
