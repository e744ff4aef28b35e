#include "cli/inputs.h"

#include "cli/processes.h"

#include <string.h>

struct dataset *inputs_add(struct inputs *inputs, bool is_grid) {
  struct input *input = memset(&inputs->each[inputs->count++], 0, sizeof *input);
  input->is_grid = is_grid;
  return &input->dataset;
}

rec_status inputs_open_table(struct inputs *inputs, const char *text, struct row_table **table) {
  const rec_status status = row_table_open(table, text);
  inputs->tables[inputs->table_count++] = *table;
  return status;
}

void inputs_keep(struct inputs *inputs, int count) {
  while (inputs->count > count) {
    dataset_close(&inputs->each[--inputs->count].dataset);
  }
}

void inputs_close(struct inputs *inputs) {
  inputs_keep(inputs, 0);
  while (inputs->table_count > 0) {
    row_table_close(inputs->tables[--inputs->table_count]);
  }
}

const char *input_at(const struct inputs *inputs, const char *path) {
  for (int i = 0; i < inputs->count; i++) {
    if (is_same_file(path, inputs->each[i].dataset.location.file)) {
      return inputs->each[i].dataset.location.file;
    }
  }
  for (int i = 0; i < inputs->table_count; i++) {
    if (is_same_file(path, row_table_file(inputs->tables[i]))) {
      return row_table_file(inputs->tables[i]);
    }
  }
  return NULL;
}

int64_t inputs_reading_bytes(const struct inputs *inputs) {
  int64_t bytes = 0;
  for (int i = 0; i < inputs->count && bytes < INT64_C(1) << 61; i++) {
    bytes += inputs->each[i].is_grid ? inputs->each[i].dataset.reading_bytes : 0;
  }
  for (int i = 0; i < inputs->table_count && bytes < INT64_C(1) << 61; i++) {
    bytes += row_table_reading_bytes(inputs->tables[i]);
  }
  return bytes;
}

void inputs_sum_gaps(struct inputs *inputs) {
  for (struct input *input = inputs->each; input < inputs->each + inputs->count; input++) {
    struct gaps *gaps = &input->dataset.gaps;
    for (int i = 0; input->is_grid && i < gaps->count; i++) {
      double cells = (double)gaps->markers[i].cells;
      processes_sum(&cells, 1);
      gaps->markers[i].cells = (int64_t)cells;
    }
  }
}

/* The layers of one array follow each other, and are spoken of as one. */
static bool continues_array(const struct inputs *inputs, int index) {
  if (index == 0 || index == inputs->count) {
    return false;
  }
  const struct dataset *dataset = &inputs->each[index].dataset;
  const struct dataset *before = &inputs->each[index - 1].dataset;
  return (dataset->is_layer || dataset->is_complex) && strcmp(dataset->label, before->label) == 0;
}

void inputs_print_notes(const struct inputs *inputs) {
  for (int i = 0; i < inputs->count; i++) {
    const struct dataset *first = &inputs->each[i].dataset;
    struct gaps gaps = first->gaps;
    for (; continues_array(inputs, i + 1); i++) {
      for (int j = 0; j < gaps.count; j++) {
        gaps.markers[j].cells += inputs->each[i + 1].dataset.gaps.markers[j].cells;
      }
    }
    gaps_print_notes(&gaps, first->label, stderr);
    if (first->note[0]) {
      fprintf(stderr, "note: %s: %s\n", first->label, first->note);
    }
  }
  for (int i = 0; i < inputs->table_count; i++) {
    const struct row_table *table = inputs->tables[i];
    if (*row_table_note(table)) {
      fprintf(stderr, "note: %s: %s\n", row_table_label(table), row_table_note(table));
    }
  }
}
