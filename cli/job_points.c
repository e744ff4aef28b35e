#include "cli/job_points.h"

#include "io/tables/names.h"

#include <math.h>

rec_status find_listed_column(struct row_table *table, const struct named_columns *list, int entry,
                              struct row_column **column) {
  struct phrase flag = {"--"};
  append(flag.text, sizeof flag.text, "%s", flags[list->flag].name);
  return row_table_column(table, list->each[entry].name.text, flag.text, column);
}

rec_status position_read(void *context, const int64_t *start, const int64_t *count,
                         double *values) {
  const struct position_column *position = context;
  TRY(row_column_read(position->column, start, count, values));
  for (int64_t i = 0; position->factor != 1 && i < *count; i++) {
    values[i] *= position->factor;
  }
  return REC_OK;
}

struct phrase position_name(const struct data_set *set, int axis) {
  static const struct phrase of_sky[] = {{"ra"}, {"dec"}, {"z"}};
  return set->positions.flag == FLAG_SKY ? of_sky[axis]
                                         : layer_name("coordinate", axis, set->positions.count);
}

static rec_status find_positions(const struct data_set *set, struct point_table *table) {
  for (int axis = 0; axis < set->positions.count; axis++) {
    struct position_column *position = &table->positions[axis];
    TRY(find_listed_column(table->rows, &set->positions, axis, &position->column));
    const bool is_angle = set->positions.flag == FLAG_SKY && axis < 2;
    const bool is_in_radians = is_among(row_column_unit(position->column), " rad radian radians ");
    position->factor = is_angle && is_in_radians ? 180 / M_PI : 1;
  }
  return REC_OK;
}

/* Randoms need have none. */
static rec_status find_weight(const struct data_set *set, struct point_table *table) {
  struct named_columns list;
  TRY(named_columns_parse(&list, set->arguments, FLAG_WEIGHT));
  if (list.count > 1) {
    return BAD_INPUT("--weight has %d entries, but each object that is counted has one weight; "
                     "name one column, or for data at the points give --value",
                     list.count);
  }
  const bool has_weight =
      list.count > 0 &&
      (table == &set->points || row_table_has_column(table->rows, list.each->name.text));
  return has_weight ? find_listed_column(table->rows, &list, 0, &table->weight) : REC_OK;
}

/* `name` is the library's for the table. */
static rec_status open_table(struct job *job, struct data_set *set, enum flag flag,
                             const char *name, struct point_table *table) {
  if (!set->arguments->flag[flag]) {
    return REC_OK;
  }
  TRY(inputs_open_table(&job->inputs, set->arguments->flag[flag], &table->rows));
  TRY(find_positions(set, table));
  TRY(is_catalogue(set->arguments) && flag != FLAG_PREDICT ? find_weight(set, table) : REC_OK);
  TRY(rec_set_points(job->solver, name, row_table_rows(table->rows)));
  TRY(rec_set_label(job->solver, name, row_table_label(table->rows)));
  for (int axis = 0; axis < set->positions.count; axis++) {
    TRY(rec_set_point_reader(job->solver, name, position_name(set, axis).text, position_read,
                             &table->positions[axis]));
  }
  return table->weight
             ? rec_set_point_reader(job->solver, name, "weight", row_column_read, table->weight)
             : REC_OK;
}

rec_status job_open_points(struct job *job, struct data_set *set) {
  TRY(open_table(job, set, FLAG_POINTS, is_catalogue(set->arguments) ? "catalogue" : "points",
                 &set->points));
  TRY(open_table(job, set, FLAG_RANDOMS, "randoms", &set->randoms));
  TRY(open_table(job, set, FLAG_PREDICT, "predict", &set->predict));
  if (set->points.rows) {
    append(set->data.label, sizeof set->data.label, "%s", row_table_label(set->points.rows));
  }
  return REC_OK;
}
