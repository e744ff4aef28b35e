#include "engine/cpu/slabs.h"

#include <string.h>

void slabs_connect(struct engine *engine) {
  struct cpu_engine *cpu = &engine->cpu;
  lines_lock_planner();
  const rec_status status = cpu->communicator->connect(
      cpu->communicator, &(struct exchanges){cpu->block_bytes, {cpu->exchange, cpu->buffer}});
  lines_unlock_planner();
  cpu->is_connected = true;
  if (status != REC_OK) {
    keep_failure(&engine->failure, status, "%s", rec_error());
  }
}

void slabs_disconnect(struct engine *engine) {
  if (engine->cpu.is_connected) {
    lines_lock_planner();
    engine->cpu.communicator->disconnect(engine->cpu.communicator);
    lines_unlock_planner();
  }
  engine->cpu.is_connected = false;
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

void slabs_transpose(struct engine *engine, bool back) {
  struct communicator *communicator = engine->cpu.communicator;
  communicator->transpose(communicator, back);
  engine->sent_bytes += (communicator->ranks - 1) * engine->cpu.block_bytes;
}
