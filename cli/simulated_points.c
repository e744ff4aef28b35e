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
  hid_t table;
  struct phrase name;
};

/* Every process is given each block. The output keeps a failure for its commit. */
static rec_status write_block(void *context, const int64_t *start, const int64_t *count,
                              const double *values) {
  const struct column_writer *writer = context;
  if (is_first_process()) {
    output_column(writer->output, writer->table, writer->name.text, *start, *count, values);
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

rec_status record_simulated_points(struct job *job, const struct data_set *set) {
  struct column_writer writer = {&job->output,
                                 .table = is_first_process() ? create_table(job, set) : 0};
  for (int group = 0; group < GROUPS; group++) {
    for (int i = 0; i < columns_in(set, group); i++) {
      writer.name = column_name(set, group, i);
      TRY(group == VALUES
              ? rec_stream_grid(job_select(job, set), layer_name("data", i, set->components).text,
                                write_block, &writer)
              : processes_agree(is_first_process() ? copy_column(&writer, set, group, i) : REC_OK));
    }
  }
  job_select(job, job->sets);
  return REC_OK;
}

/* In netCDF each column is a variable, with the table's name before its own. */
void add_simulated_columns(struct flag_line *line, const struct job *job,
                           const struct data_set *set) {
  const bool is_netcdf = output_format(job->output.name) == &netcdf_format;
  for (int group = 0; group < GROUPS; group++) {
    char list[MOST_LAYERS * 32] = "";
    for (int i = 0; i < columns_in(set, group); i++) {
      append(list, sizeof list, "%s%s%s%s", i ? "," : "",
             is_netcdf ? numbered_name("points", set->index).text : "", is_netcdf ? "_" : "",
             column_name(set, group, i).text);
    }
    add_flag(line, flags[flag_of(set, group)].name, list);
  }
}
