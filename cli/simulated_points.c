#include "cli/simulated_points.h"

#include "cli/job_points.h"
#include "io/netcdf/format.h"

enum { POSITIONS, VALUES, NOISE, GROUPS, MOST_COLUMNS = 3 + 2 * MOST_LAYERS };

static int columns_in(const struct data_set *set, int group) {
  return group == POSITIONS ? set->positions.count
         : group == VALUES  ? set->components
                            : set->noise.count;
}

static enum flag flag_of(const struct data_set *set, int group) {
  return group == POSITIONS ? set->positions.flag : group == VALUES ? FLAG_VALUE : set->noise_flag;
}

/* The input's own names could be missing, or be those of our values. */
static struct phrase column_name(const struct data_set *set, int group, int index) {
  if (group != POSITIONS) {
    return numbered_name(flags[flag_of(set, group)].name, index);
  }
  return set->positions.flag == FLAG_SKY
             ? position_name(set, index)
             : (struct phrase){{'a', 'x', 'i', 's', (char)('0' + index)}};
}

struct column_writer {
  struct output *output;
  bool is_loose;
  hid_t dataset; /* the table, or the loose column */
  struct phrase name;
};

/* Every process is given each block. The output keeps a failure for its commit. */
static rec_status write_block(void *context, const int64_t *start, const int64_t *count,
                              const double *values) {
  const struct column_writer *writer = context;
  if (is_first_process() && writer->is_loose) {
    output_block(writer->output, writer->dataset, start, count, values);
  } else if (is_first_process()) {
    output_column(writer->output, writer->dataset, writer->name.text, *start, *count, values);
  }
  return REC_OK;
}

/* A position or a noise. */
static rec_status copy_column(struct column_writer *writer, const struct data_set *set, int group,
                              int index) {
  static double block[REC_BLOCK_CELLS];
  struct position_column source = group == POSITIONS
                                      ? set->points.positions[index]
                                      : (struct position_column){set->noise.column[index], 1};
  const int64_t rows = row_table_rows(set->points.rows);
  for (int64_t start = 0; start < rows; start += REC_BLOCK_CELLS) {
    const int64_t count = rows - start < REC_BLOCK_CELLS ? rows - start : REC_BLOCK_CELLS;
    for (int64_t i = 0; !source.column && i < count; i++) {
      block[i] = set->noise.number[index];
    }
    TRY(source.column ? position_read(&source, &start, &count, block) : REC_OK);
    TRY(write_block(writer, &start, &count, block));
  }
  return REC_OK;
}

static hid_t create_table(struct job *job, const struct data_set *set) {
  struct phrase names[MOST_COLUMNS];
  const char *texts[MOST_COLUMNS];
  int count = 0;
  for (int group = 0; group < GROUPS; group++) {
    for (int i = 0; i < columns_in(set, group); i++, count++) {
      names[count] = column_name(set, group, i);
      texts[count] = names[count].text;
    }
  }
  return output_table(&job->output, numbered_name("points", set->index).text, count, texts,
                      row_table_rows(set->points.rows));
}

bool has_loose_columns(const struct job *job) {
  const struct format *format = output_format(job->output.name);
  return format == &netcdf_format || format == &npz_format;
}

/* A loose column has the table's name before its own. */
static struct phrase name_in_file(const struct job *job, const struct data_set *set, int group,
                                  int index) {
  struct phrase name = {""};
  if (has_loose_columns(job)) {
    append(name.text, sizeof name.text, "%s_", numbered_name("points", set->index).text);
  }
  append(name.text, sizeof name.text, "%s", column_name(set, group, index).text);
  return name;
}

static hid_t create_loose_column(struct job *job, const struct data_set *set, const char *name) {
  const hid_t column = output_dataset(&job->output, name, H5T_NATIVE_DOUBLE, 1,
                                      &(int64_t){row_table_rows(set->points.rows)});
  output_text(&job->output, column, "rows", numbered_name("point", set->index).text);
  return column;
}

rec_status record_simulated_points(struct job *job, const struct data_set *set) {
  struct column_writer writer = {&job->output, .is_loose = has_loose_columns(job)};
  writer.dataset = is_first_process() && !writer.is_loose ? create_table(job, set) : 0;
  for (int group = 0; group < GROUPS; group++) {
    for (int i = 0; i < columns_in(set, group); i++) {
      writer.name = name_in_file(job, set, group, i);
      if (is_first_process() && writer.is_loose) {
        writer.dataset = create_loose_column(job, set, writer.name.text);
      }
      TRY(group == VALUES
              ? rec_stream_grid(job_select(job, set), layer_name("data", i, set->components).text,
                                write_block, &writer)
              : processes_agree(is_first_process() ? copy_column(&writer, set, group, i) : REC_OK));
    }
  }
  job_select(job, job->sets);
  return REC_OK;
}

void add_simulated_columns(struct flag_line *line, const struct job *job,
                           const struct data_set *set) {
  for (int group = 0; group < GROUPS; group++) {
    char list[MOST_LAYERS * 32] = "";
    for (int i = 0; i < columns_in(set, group); i++) {
      append(list, sizeof list, "%s%s", i ? "," : "", name_in_file(job, set, group, i).text);
    }
    add_flag(line, flags[flag_of(set, group)].name, list);
  }
}
