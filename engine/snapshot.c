#include "engine/snapshot.h"

static struct phrase entry_name(const struct snapshot *snapshot, const char *name) {
  struct phrase whole = {""};
  append(whole.text, sizeof whole.text, "%s.%s", snapshot->part, name);
  return whole;
}

bool snapshot_has(const struct snapshot *snapshot, const char *name) {
  return !snapshot->loads || archive_find(snapshot->archive, entry_name(snapshot, name).text);
}

void snapshot_array(const struct snapshot *snapshot, const char *name, double *values,
                    int64_t count) {
  const int64_t bytes = count * (int64_t)sizeof(double);
  if (!snapshot->loads) {
    archive_put(snapshot->archive, entry_name(snapshot, name).text, bytes, values);
    return;
  }
  const struct entry *entry =
      archive_expect(snapshot->archive, entry_name(snapshot, name).text, bytes);
  if (entry) {
    archive_read(snapshot->archive, entry, 0, bytes, values);
  }
}

void snapshot_scattered(const struct snapshot *snapshot, const char *name, double *const *places,
                        int count) {
  double values[16];
  for (int i = 0; i < count; i++) {
    values[i] = *places[i];
  }
  snapshot_array(snapshot, name, values, count);
  for (int i = 0; i < count; i++) {
    *places[i] = values[i];
  }
}

int64_t snapshot_count(const struct snapshot *snapshot, const char *name, int64_t value,
                       int64_t most) {
  double number = (double)value;
  snapshot_array(snapshot, name, &number, 1);
  if (isfinite(number) && number >= 0 && number <= (double)most) {
    return (int64_t)number;
  }
  archive_refuse(snapshot->archive, "holds a count that is out of range");
  return value;
}

/* In the order of one rank that holds them all, and in the vector's own precision. */
void snapshot_vector(const struct snapshot *snapshot, const char *name,
                     const struct vector *vector) {
  struct engine *engine = &snapshot->workspace->engine;
  const struct grid *grid = engine->grid;
  const int64_t line = 2 * grid->n[0] * grid->n[1];
  const int64_t first = vector->kind == VECTOR_MODES ? engine->first_line * line : grid->first_cell;
  const int64_t size = vector->element_bytes;
  const int64_t bytes =
      size * (vector->kind == VECTOR_MODES ? (grid->n[2] / 2 + 1) * line : grid->cells);
  const struct phrase label = entry_name(snapshot, name);
  struct entry *written =
      snapshot->loads ? NULL : archive_add(snapshot->archive, label.text, bytes);
  const struct entry *read =
      snapshot->loads ? archive_expect(snapshot->archive, label.text, bytes) : NULL;
  double *doubles = snapshot->workspace->blocks[0];
  void *stored = snapshot->workspace->blocks[1];
  for (int64_t at = 0; at < vector->length; at += REC_BLOCK_CELLS) {
    const int64_t count = least(REC_BLOCK_CELLS, vector->length - at);
    if (written) {
      (void)engine_read(engine, vector, at, count, doubles);
      loops_of(engine, vector)->from_doubles(doubles, count, stored);
      archive_write(snapshot->archive, written, (first + at) * size, count * size, stored);
    } else if (read) {
      archive_read(snapshot->archive, read, (first + at) * size, count * size, stored);
      loops_of(engine, vector)->to_doubles(stored, count, doubles);
      engine_write(engine, vector, at, count, doubles);
    }
  }
}

void snapshot_numbered_vector(const struct snapshot *snapshot, const char *name, int number,
                              const struct vector *vector) {
  struct phrase label = {""};
  append(label.text, sizeof label.text, "%s%d", name, number);
  snapshot_vector(snapshot, label.text, vector);
}
