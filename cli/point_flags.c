#include "cli/point_flags.h"

#include "io/tables/fields.h"

#include <string.h>

static const char explicit_mark[] = "column:";

rec_status named_columns_parse(struct named_columns *list, const struct arguments *set,
                               enum flag flag) {
  *list = (struct named_columns){.flag = flag};
  struct phrase entry;
  for (const char *rest = set->flag[flag]; next_field(&rest, ',', &entry);) {
    const bool is_explicit = strncmp(entry.text, explicit_mark, strlen(explicit_mark)) == 0;
    const char *name = entry.text + (is_explicit ? strlen(explicit_mark) : 0);
    if (!*name || list->count == COUNT_OF(list->each)) {
      return BAD_INPUT("--%s %s has %s; give columns between commas, by name or counted from 1",
                       flags[flag].name, set->flag[flag],
                       *name ? "too many entries" : "an empty entry");
    }
    struct listed_column *column = &list->each[list->count++];
    column->is_explicit = is_explicit;
    append(column->name.text, sizeof column->name.text, "%s", name);
  }
  return REC_OK;
}

static bool names_positions(const struct arguments *set) {
  return set->flag[FLAG_COORDINATES] || set->flag[FLAG_SKY];
}

static enum flag position_flag(const struct arguments *set) {
  return set->flag[FLAG_SKY] ? FLAG_SKY : FLAG_COORDINATES;
}

static rec_status check_catalogue(const struct arguments *set) {
  const char *const *flag = set->flag;
  if (flag[FLAG_SIGMA] || flag[FLAG_VARIANCE]) {
    return BAD_INPUT("--%s is the noise of values, but no column of %s is named as those; give "
                     "--value COLUMN, or to count the points, --randoms or --exposure in its place",
                     flag[FLAG_SIGMA] ? "sigma" : "variance", flag[FLAG_POINTS]);
  }
  return flag[FLAG_RANDOMS] || flag[FLAG_EXPOSURE]
             ? REC_OK
             : BAD_INPUT("%s has no values, and no exposure to count its points against; give "
                         "--value COLUMN, or to count them, --randoms FILE or --exposure X|GRID",
                         flag[FLAG_POINTS]);
}

static rec_status refuse_missing_positions(const char *table) {
  return BAD_INPUT("nothing says where the points of %s are; name those columns, with "
                   "--coordinates A,B[,C] or --sky RA,DEC[,Z]",
                   table);
}

static rec_status check_flags(const struct arguments *set) {
  const char *const *flag = set->flag;
  if (flag[FLAG_POINTS] && !names_positions(set)) {
    return refuse_missing_positions(flag[FLAG_POINTS]);
  }
  if (!flag[FLAG_POINTS] && (flag[FLAG_VALUE] || flag[FLAG_RANDOMS])) {
    return BAD_INPUT("--%s goes with a table of points; give --points FILE%s, or remove it",
                     flag[FLAG_VALUE] ? "value" : "randoms",
                     flag[FLAG_INPUT] ? " in place of --input" : "");
  }
  if (!flag[FLAG_POINTS] && !flag[FLAG_PREDICT] && names_positions(set)) {
    return BAD_INPUT("--%s names the columns of a table; give --points FILE%s or --predict FILE, "
                     "or remove it",
                     flags[position_flag(set)].name,
                     flag[FLAG_INPUT] ? " in place of --input," : "");
  }
  return is_catalogue(set) ? check_catalogue(set) : REC_OK;
}

static rec_status check_positions(const struct named_columns *positions, const char *text) {
  const char *name = flags[positions->flag].name;
  if (positions->count != 2 && positions->count != 3) {
    return BAD_INPUT("--%s %s names %d column%s; give %s", name, text, positions->count,
                     positions->count > 1 ? "s" : "",
                     positions->flag == FLAG_SKY ? "RA,DEC, or with the redshift RA,DEC,Z"
                                                 : "one for each of 2 or 3 axes, between commas");
  }
  for (int i = 1; i < positions->count; i++) {
    for (int j = 0; j < i; j++) {
      if (strcmp(positions->each[i].name.text, positions->each[j].name.text) == 0) {
        return BAD_INPUT("--%s %s names a column twice; give another for each axis", name, text);
      }
    }
  }
  return REC_OK;
}

rec_status find_position_columns(const struct command_line *line, int index,
                                 struct named_columns *positions) {
  const struct arguments *set = &line->sets[index];
  TRY(check_flags(set));
  if (!set->flag[FLAG_POINTS] && !set->flag[FLAG_PREDICT]) {
    return REC_OK;
  }
  const struct arguments *first = line->sets;
  while (first < line->sets + line->set_count && !names_positions(first)) {
    first++;
  }
  if (first == line->sets + line->set_count) {
    return refuse_missing_positions(set->flag[FLAG_PREDICT]);
  }
  const struct arguments *lender = names_positions(set) ? set : first;
  const char *text = lender->flag[position_flag(lender)];
  struct named_columns of_first;
  TRY(named_columns_parse(positions, lender, position_flag(lender)));
  TRY(check_positions(positions, text));
  TRY(named_columns_parse(&of_first, first, position_flag(first)));
  return positions->count == of_first.count
             ? REC_OK
             : BAD_INPUT("--%s %s gives %d axes, but an earlier set has %d; the sets share one "
                         "grid, so give each as many",
                         flags[positions->flag].name, text, positions->count, of_first.count);
}
