#include "engine/matrix_tables.h"

/* A batch should repay waking the threads, and stay in the cache. */
enum { AMPLE_DOUBLES = 1 << 18, ENTRIES_WORTH_A_THREAD = 2 * STRIP_ENTRIES };

void matrix_room_plan(struct matrix_room *room, struct workspace *workspace, int entries) {
  const int64_t arrays = 2 * (int64_t)entries;
  const int64_t whole = round_up(table_length(&workspace->engine), STRIP_ENTRIES);
  *room = (struct matrix_room){
      workspace, .doubles = greatest(least(AMPLE_DOUBLES, arrays * whole), arrays * STRIP_ENTRIES)};
  arena_request(&workspace->arena, "blocks in transit", room->doubles * (int64_t)sizeof(double),
                &room->values);
}

struct batch {
  const struct engine *engine;
  const struct matrix_pass *pass;
  int64_t first, count;
  struct matrix_strip matrices[MOST_MATRICES];
};

static void strips_task(const void *context, __attribute__((unused)) char *scratch, int64_t first,
                        int64_t end, double *sums) {
  const struct batch *batch = context;
  for (int64_t at = first; at < end; at += STRIP_ENTRIES) {
    struct strip strip;
    struct matrix_strip matrices[MOST_MATRICES];
    describe_strip(batch->engine, false, batch->first + at, least(STRIP_ENTRIES, end - at), &strip);
    for (int i = 0; i < batch->pass->count; i++) {
      matrices[i] = batch->matrices[i];
      matrices[i].values += at;
    }
    batch->pass->function(batch->pass->context, &strip, matrices, sums);
  }
}

static void transfer(struct engine *engine, const struct batch *batch, int index) {
  const struct mode_matrix *matrix = batch->pass->matrices[index];
  for (int i = 0; i < matrix->rows * matrix->columns; i++) {
    const struct matrix_entry *entry = &matrix->entries[i];
    const struct vector *const tables[] = {entry->real, entry->imaginary};
    for (int part = 0; part < 2 && !entry->is_conjugate; part++) {
      double *values = (part == 0 ? real_parts : imaginary_parts)(batch->matrices[index], 0, i);
      if (tables[part] && index < batch->pass->read_count) {
        (void)engine_read(engine, tables[part], batch->first, batch->count, values);
      } else if (tables[part]) {
        engine_write(engine, tables[part], batch->first, batch->count, values);
      }
    }
  }
}

/* Returns the entries in a batch. */
static int64_t divide_room(const struct matrix_room *room, struct batch *batch) {
  const struct matrix_pass *pass = batch->pass;
  int64_t arrays = 0;
  for (int i = 0; i < pass->count; i++) {
    arrays += 2 * (int64_t)pass->matrices[i]->rows * pass->matrices[i]->columns;
  }
  const int64_t spacing =
      least(room->doubles / greatest(arrays, 1) / STRIP_ENTRIES * STRIP_ENTRIES, REC_BLOCK_CELLS);
  double *values = room->values;
  for (int i = 0; i < pass->count; i++) {
    batch->matrices[i] = (struct matrix_strip){pass->matrices[i]->columns, spacing, values};
    values = real_parts(batch->matrices[i], pass->matrices[i]->rows, 0);
  }
  return spacing;
}

static rec_status run_batches(const struct matrix_room *room, const struct matrix_pass *pass,
                              double *sums, int sum_count) {
  struct engine *engine = &room->workspace->engine;
  struct batch batch = {engine, .pass = pass};
  const int64_t size = divide_room(room, &batch);
  for (; batch.first < table_length(engine); batch.first += size) {
    batch.count = least(size, table_length(engine) - batch.first);
    TRY(pass->before_batch ? pass->before_batch(pass->context, batch.first, batch.count) : REC_OK);
    for (int i = 0; i < pass->read_count; i++) {
      transfer(engine, &batch, i);
    }
    double part[TEAM_MOST_SUMS];
    team_run(&engine->team, strips_task, &batch, batch.count,
             pass->is_serial ? size : ENTRIES_WORTH_A_THREAD, part, sum_count);
    for (int i = 0; i < sum_count; i++) {
      sums[i] += part[i];
    }
    for (int i = pass->read_count; i < pass->count; i++) {
      transfer(engine, &batch, i);
    }
  }
  return REC_OK;
}

rec_status run_matrix_pass(const struct matrix_room *room, const struct matrix_pass *pass,
                           double *sums, int sum_count) {
  struct engine *engine = &room->workspace->engine;
  TRY(engine_agree(engine, run_batches(room, pass, sums, sum_count)));
  engine_reduce(engine, sums, sum_count, sum_count);
  return REC_OK;
}
