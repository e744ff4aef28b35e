#include "tests/fuzz/targets.h"

#include "base/archive.h"
#include "cli/arguments.h"
#include "io/dataset.h"
#include "io/npy.h"
#include "io/tables/power.h"
#include "io/tables/rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 1 << 16 };

#define EXPECT(condition)                                                                          \
  ((condition) ? (void)0 : (fprintf(stderr, "not %s: %s\n", #condition, rec_error()), abort()))

static void write_file(const char *path, const void *bytes, size_t count) {
  FILE *file = fopen(path, "wbe");
  EXPECT(file && fwrite(bytes, 1, count, file) == count && fclose(file) == 0);
}

static void fuzz_table(unsigned choice, const uint8_t *bytes, size_t count) {
  static const char *const forms[] = {NULL, "linear", "log10", "delta2", "log10-delta2", "dl"};
  const struct power_format format = {
      {choice & 8 ? 3 : 0, choice & 8 ? 1 : 0, 0, choice & 8 ? 2 : 0},
      forms[choice % COUNT_OF(forms)],
      choice & 16 ? 2 : 3,
      choice & 32,
      choice & 64,
      choice & 128 ? 2 : 1};
  write_file("table", bytes, count);
  struct table table = {0};
  struct power power = {0};
  rec_status status = table_read_text(&table, "table");
  status = status ? status : power_from_table(&power, &table, "table", &format);
  EXPECT(status == REC_OK || status == REC_BAD_INPUT);
  rec_solver *solver = NULL;
  EXPECT(rec_create(&solver, 2, (int64_t[]){3, 4}, (double[]){1, 1}) == REC_OK);
  if (status == REC_OK && power.rows > 0 &&
      (format.fields > 1
           ? rec_set_cross_power_table(solver, format.fields, power.rows, power.k, power.power)
           : (format.keeps_zero ? rec_set_transfer_table : rec_set_power_table)(
                 solver, power.rows, power.k, power.power)) == REC_OK) {
    for (int64_t i = 0; i < power.rows; i++) {
      EXPECT(isfinite(power.k[i]) && isfinite(power.power[i]) &&
             (i == 0 || power.k[i] > power.k[i - 1]));
    }
  }
  rec_destroy(solver);
  power_free(&power);
  table_free(&table);
}

/* A table of points, as text or as a .npy array, by its first three columns. */
static void fuzz_rows(const uint8_t *bytes, size_t count) {
  static const char *const names[] = {"1", "2", "3"};
  static double values[MOST_BYTES];
  write_file("rows", bytes, count);
  const struct format *format = format_of("rows");
  if (format && format != &npy_format) {
    return; /* the others are parsed by their own libraries, in modules that the fuzzer lacks */
  }
  struct row_table *table = NULL;
  struct row_column *columns[COUNT_OF(names)];
  rec_status status = row_table_open(&table, "rows");
  for (int i = 0; i < COUNT_OF(names) && status == REC_OK; i++) {
    status = row_table_column(table, names[i], "--value", &columns[i]);
  }
  for (int i = 0; i < COUNT_OF(names) && status == REC_OK; i++) {
    const int64_t rows = row_table_rows(table);
    EXPECT(rows > 0 && rows <= (int64_t)count);
    status = row_column_read(columns[i], (int64_t[]){0}, &rows, values);
  }
  EXPECT(status == REC_OK || status == REC_BAD_INPUT);
  row_table_close(table);
}

static void fuzz_npy(const uint8_t *bytes, size_t count) {
  static uint8_t file[MOST_BYTES + 6] = "\x93NUMPY";
  static struct dataset dataset;
  static double values[MOST_BYTES];
  memcpy(file + 6, bytes, count);
  write_file("array.npy", file, count + 6);
  struct location location;
  location_parse(&location, "array.npy", "data");
  dataset = (struct dataset){0};
  if (dataset_open(&dataset, &location, MISSING_OR_FILL) == REC_OK) {
    EXPECT(dataset.cells >= 0 && dataset.cells <= (int64_t)count);
    EXPECT(dataset.cells == 0 || dataset.seen.ndim > 3 ||
           dataset_read_all(&dataset, values) == REC_OK);
  }
  dataset_close(&dataset);
}

/* Words between blanks, as a command line; then its options, into a plan. */
static void fuzz_options(const uint8_t *bytes, size_t count) {
  static struct command_line line;
  char *text = strndup((const char *)bytes, count);
  char *words[64] = {"reconstruct"};
  int word_count = 1;
  for (char *rest = text; rest && word_count < COUNT_OF(words);) {
    words[word_count++] = strsep(&rest, " ");
  }
  rec_solver *solver = NULL;
  if (command_line_parse(&line, word_count, words) == REC_OK) {
    EXPECT(rec_create(&solver, 3, (int64_t[]){4, 5, 6}, (double[]){1, 2, 3}) == REC_OK);
    for (int i = 0; rec_option_at(i); i++) {
      const char *name = rec_option_at(i)->name;
      (void)rec_set(solver, name, line.sets[line.set_count - 1].option[i]);
      EXPECT(rec_set(solver, name, rec_get(solver, name)) == REC_OK);
    }
    int64_t planned = 0;
    EXPECT(rec_set(solver, "backend", "cpu") == REC_OK);
    EXPECT(rec_plan(solver, &planned) != REC_OK || planned > 0);
  }
  rec_destroy(solver);
  free(text);
}

static int cancel_soon(void *left, const rec_progress *progress) {
  return !progress->is_replayed && --*(int *)left <= 0;
}

enum { SCENARIOS = 6 };

static rec_status run_scenario(unsigned scenario, int iterations) {
  static const char *const options[SCENARIOS][2] = {{"method", "cg"},          {"method", "lbfgs"},
                                                    {"model", "lognormal"},    {"fit", "noise"},
                                                    {"likelihood", "poisson"}, {"samples", "9"}};
  static const double data[] = {1, 0, 2, NAN, 1, 3, 0, 0, 1, 2, NAN, 1};
  rec_solver *solver = NULL;
  EXPECT(!(rec_create(&solver, 2, (int64_t[]){3, 4}, (double[]){1, 1}) ||
           rec_set_power_law(solver, 1, -2) ||
           rec_set_uniform(solver, scenario == 4 ? "exposure" : "sigma", 0.3) ||
           rec_set_grid(solver, "data", data, REC_FLOAT64, NULL) ||
           rec_set(solver, "max-memory", "1G") || rec_set(solver, "tolerance", "1e-8") ||
           rec_set(solver, "checkpoint", "state") || rec_set(solver, "resume", "true") ||
           rec_set(solver, options[scenario][0], options[scenario][1]) ||
           rec_set_progress(solver, cancel_soon, &iterations)));
  rec_status status = rec_solve(solver);
  for (int i = 0; i < 9 && status == REC_OK && scenario == SCENARIOS - 1; i++) {
    status = rec_sample(solver);
  }
  rec_destroy(solver);
  return status;
}

/* Makes the checksums right again, or nothing behind them would be reached. */
static void reseal(uint8_t *file, int64_t size, int64_t directory) {
  enum { CHECKSUM_AT = 48 };
  for (int64_t at = directory; at < size; at += sizeof(struct entry)) {
    struct entry entry;
    memcpy(&entry, file + at, sizeof entry);
    if (entry.offset >= 0 && entry.offset <= size && entry.bytes >= 0 &&
        entry.bytes <= size - entry.offset) {
      entry.checksum = checksum_of(file + entry.offset, 0, entry.bytes / 4 * 4);
      memcpy(file + at, &entry, sizeof entry);
    }
  }
  const uint64_t checksum = checksum_of(file + directory, 0, size - directory);
  memcpy(file + CHECKSUM_AT, &checksum, sizeof checksum);
}

/* The bytes are edits of a real checkpoint: two for a place, and eight to put there. */
static void fuzz_checkpoint(unsigned choice, const uint8_t *bytes, size_t count) {
  enum { DIRECTORY_AT = 32, EDIT = 10 };
  static uint8_t originals[SCENARIOS][MOST_BYTES];
  static size_t sizes[SCENARIOS];
  static uint8_t file[MOST_BYTES];
  const unsigned scenario = choice % SCENARIOS;
  if (sizes[scenario] == 0) {
    remove("state");
    EXPECT(run_scenario(scenario, scenario < SCENARIOS - 1 ? 2 : 14) == REC_STOPPED_EARLY);
    FILE *saved = fopen("state", "rbe");
    EXPECT(saved && (sizes[scenario] = fread(originals[scenario], 1, MOST_BYTES, saved)) > 64 &&
           fclose(saved) == 0);
  }
  const size_t size = sizes[scenario];
  int64_t directory = 0;
  memcpy(&directory, originals[scenario] + DIRECTORY_AT, sizeof directory);
  memcpy(file, originals[scenario], size);
  for (size_t at = 0; at + EDIT <= count; at += EDIT) {
    memcpy(file + (bytes[at] | (size_t)bytes[at + 1] << 8) * 4 % (size - 4), bytes + at + 2, 8);
  }
  reseal(file, (int64_t)size, directory);
  write_file("state", file, choice < 240 ? size : size * (choice - 240) / 16);
  const rec_status status = run_scenario(scenario, 5);
  EXPECT(status == REC_OK || status == REC_STOPPED_EARLY ||
         (status == REC_BAD_INPUT && (count >= EDIT || choice >= 240)));
}

void fuzz(const char *name, const uint8_t *bytes, size_t count) {
  if (count == 0 || count > MOST_BYTES) {
    return;
  }
  if (strcmp(name, "table") == 0) {
    fuzz_table(bytes[0], bytes + 1, count - 1);
  } else if (strcmp(name, "rows") == 0) {
    fuzz_rows(bytes, count);
  } else if (strcmp(name, "npy") == 0) {
    fuzz_npy(bytes, count);
  } else if (strcmp(name, "options") == 0) {
    fuzz_options(bytes, count);
  } else {
    EXPECT(strcmp(name, "checkpoint") == 0);
    fuzz_checkpoint(bytes[0], bytes + 1, count - 1);
  }
}
