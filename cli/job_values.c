#include "cli/job_values.h"

#include "cli/job_grids.h"
#include "cli/job_points.h"

#include <string.h>

static bool is_whole_number(const char *text) { return !text[strspn(text, "0123456789")]; }

static rec_status refuse_count(const struct job *job, const struct data_set *set,
                               const struct named_columns *list) {
  const bool needs_observer = list->count == 1 && list->flag == FLAG_VALUE &&
                              strcmp(rec_get(job->solver, "response"), "velocity") == 0;
  return BAD_INPUT("--%s has %d entr%s, but with --response %s these points have %d component%s; "
                   "give %s, or %s",
                   flags[list->flag].name, list->count, list->count > 1 ? "ies" : "y",
                   rec_get(job->solver, "response"), set->components,
                   set->components > 1 ? "s" : "",
                   set->components == 1       ? "one"
                   : list->flag == FLAG_VALUE ? "a column for each"
                                              : "one for each or one for all",
                   needs_observer ? "for radial velocities --observer" : "correct --response");
}

static rec_status find_values(struct job *job, struct data_set *set) {
  struct named_columns list;
  TRY(named_columns_parse(&list, set->arguments, FLAG_VALUE));
  TRY(list.count == set->components ? REC_OK : refuse_count(job, set, &list));
  char label[sizeof set->data.label] = "";
  for (int i = 0; i < list.count; i++) {
    struct row_column **column = &set->data.column[set->data.count++];
    TRY(find_listed_column(set->points.rows, &list, i, column));
    TRY(rec_set_reader(job->solver, layer_name("data", i, list.count).text, row_column_read,
                       *column));
    append(label, sizeof label, "%s%s", i ? "," : "",
           i ? list.each[i].name.text : row_column_label(*column));
  }
  memcpy(set->data.label, label, sizeof label);
  return rec_set_label(job->solver, "data", label);
}

/* Whoever counts the other columns may well have meant this number as one too, unless that column
 * is one of those. */
static bool could_be_column(const struct data_set *set, const char *number) {
  struct named_columns used[2] = {set->positions};
  bool counts_columns = false;
  named_columns_parse(&used[1], set->arguments, FLAG_VALUE);
  for (int i = 0; i < COUNT_OF(used); i++) {
    for (int j = 0; j < used[i].count; j++) {
      if (strcmp(used[i].each[j].name.text, number) == 0) {
        return false;
      }
      counts_columns = counts_columns || is_whole_number(used[i].each[j].name.text);
    }
  }
  return counts_columns && is_whole_number(number) &&
         row_table_has_column(set->points.rows, number);
}

static void note_if_ambiguous(struct data_set *set, const struct named_columns *list, int entry) {
  const char *number = list->each[entry].name.text;
  if (!set->note[0] && could_be_column(set, number)) {
    append(set->note, sizeof set->note,
           "--%s %s is taken as that number for every row, as %s.0 would be; for the column, give "
           "--%s column:%s",
           flags[list->flag].name, number, number, flags[list->flag].name, number);
  }
}

/* One for each component, or one for all. */
static rec_status find_layers(const struct job *job, struct data_set *set, enum flag flag,
                              struct layers *layers) {
  struct named_columns list;
  TRY(named_columns_parse(&list, set->arguments, flag));
  TRY(list.count == 1 || list.count == set->components ? REC_OK : refuse_count(job, set, &list));
  for (; layers->count < list.count; layers->count++) {
    const int i = layers->count;
    if (flag != FLAG_MASK && !list.each[i].is_explicit &&
        parse_numbers(list.each[i].name.text, ',', &layers->number[i], 1)) {
      note_if_ambiguous(set, &list, i);
    } else {
      TRY(find_listed_column(set->points.rows, &list, i, &layers->column[i]));
      layers_add_label(layers, row_column_label(layers->column[i]));
    }
  }
  return REC_OK;
}

rec_status job_open_values(struct job *job, struct data_set *set) {
  const char *const *flag = set->arguments->flag;
  TRY(flag[FLAG_VALUE] ? find_values(job, set) : REC_OK);
  for (enum flag noise = FLAG_SIGMA; noise <= FLAG_EXPOSURE; noise++) {
    if (flag[noise] && !(noise == FLAG_SIGMA && strcmp(flag[noise], "auto") == 0)) {
      set->noise_flag = noise;
      TRY(find_layers(job, set, noise, &set->noise));
    }
  }
  return flag[FLAG_MASK] && strcmp(flag[FLAG_MASK], "none") != 0
             ? find_layers(job, set, FLAG_MASK, &set->mask)
             : REC_OK;
}
