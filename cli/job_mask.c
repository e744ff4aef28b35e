/* A set's mask: from a flag or from beside the data, as 1 where observed and 0 elsewhere. */
#include "cli/job_grids.h"

#include "base/grid.h"

#include <math.h>
#include <string.h>

/* As CF names them; empty if the mask states none. */
static struct phrase meanings_of(const struct dataset *mask) {
  struct phrase meanings = {""};
  if (mask->format->text) {
    meanings = mask->format->text(mask, NULL, "flag_meanings");
    const bool has_flags = mask->format->numbers(mask, NULL, "flag_values", NULL, 0) != 0 ||
                           mask->format->numbers(mask, NULL, "flag_masks", NULL, 0) != 0;
    append(meanings.text, sizeof meanings.text, "%s",
           has_flags && !meanings.text[0] ? "unnamed" : "");
  }
  return meanings;
}

static rec_status refuse_value(const struct layers *masks, int layer, int64_t cell, double value) {
  static const char remedy[] =
      "list the values that mean observed with --mask-values, give "
      "--invert-mask if all but 0 are bad, or leave it out with --mask none";
  const struct dataset *mask = masks->grid[layer];
  if (!mask) {
    return BAD_INPUT("%s holds %g in row %lld, where a mask is 1 if observed and 0 if not; %s",
                     row_column_label(masks->column[layer]), value, (long long)cell + 1, remedy);
  }
  struct grid grid;
  TRY(grid_init(&grid, mask->seen.ndim, mask->seen.shape, (const double[]){1, 1, 1}));
  const struct phrase meanings = meanings_of(mask);
  return BAD_INPUT("%s holds %g at %s, where a mask is 1 if observed and 0 if not%s%s%s; %s",
                   mask->label, value, grid_cell_text(&grid, cell).text,
                   meanings.text[0] ? " (its flags are: " : "", meanings.text,
                   meanings.text[0] ? ")" : "", remedy);
}

static bool is_listed(const struct data_set *set, double value) {
  for (int i = 0; i < set->mask_value_count; i++) {
    if (value == set->mask_values[i]) {
      return true;
    }
  }
  return false;
}

static bool are_all_0_or_1(const double *values, int64_t count) {
  double departure = 0;
#pragma omp simd reduction(+ : departure)
  for (int64_t i = 0; i < count; i++) {
    departure += fabs(values[i] * (1 - values[i]));
  }
  return departure == 0;
}

/* A fraction is left for the solver to refuse. */
static rec_status read_mask(void *context, const int64_t *start, const int64_t *count,
                            double *values) {
  const struct data_set *set = ((struct mask_reader *)context)->set;
  const int layer = ((struct mask_reader *)context)->layer;
  struct dataset *mask = set->mask.grid[layer];
  const bool is_inverted = set->arguments->flag[FLAG_INVERT_MASK];
  TRY(mask ? dataset_read(mask, start, count, values)
           : row_column_read(set->mask.column[layer], start, count, values));
  int64_t first = *start;
  const int64_t cells = mask ? flatten_block(&mask->seen, start, count, &first) : *count;
  if (!is_inverted && set->mask_value_count == 0 && are_all_0_or_1(values, cells)) {
    return REC_OK;
  }
  for (int64_t i = 0; i < cells; i++) {
    const double value = values[i];
    if (isnan(value) || set->mask_value_count > 0) {
      values[i] = !isnan(value) && is_listed(set, value) != is_inverted;
    } else if (value == 0 || value == 1) {
      values[i] = is_inverted ? 1 - value : value;
    } else if (value == floor(value)) {
      TRY(is_inverted ? REC_OK : refuse_value(&set->mask, layer, first + i, value));
      values[i] = 0;
    }
  }
  return REC_OK;
}

/* Whether it holds flags beyond 0 and 1, and every datum has the same one. */
static rec_status survey_flags(const struct job *job, struct dataset *mask, struct dataset *data,
                               bool *adds_nothing) {
  static double flags_here[REC_BLOCK_CELLS];
  static double data_here[REC_BLOCK_CELLS];
  struct grid grid;
  TRY(grid_init(&grid, job->ndim, job->shape, job->box));
  double flag_of_data = NAN;
  bool has_others = false;
  bool is_uniform = true;
  for (struct block block = {0}; is_uniform && grid_next_block(&grid, &block);) {
    TRY(dataset_read(mask, block.start, block.count, flags_here));
    TRY(dataset_read(data, block.start, block.count, data_here));
    for (int64_t i = 0; i < block.cells; i++) {
      const double flag = flags_here[i];
      has_others = has_others || (flag != 0 && flag != 1 && !isnan(flag));
      if (!isnan(data_here[i])) {
        flag_of_data = isnan(flag_of_data) ? flag : flag_of_data;
        is_uniform = is_uniform && flag == flag_of_data;
      }
    }
  }
  *adds_nothing = has_others && is_uniform;
  gaps_count_anew(&mask->gaps);
  gaps_count_anew(&data->gaps);
  return REC_OK;
}

static rec_status parse_values(struct data_set *set) {
  const char *text = set->arguments->flag[FLAG_MASK_VALUES];
  set->mask_value_count =
      text ? parse_numbers(text, ',', set->mask_values, COUNT_OF(set->mask_values)) : 0;
  return text && set->mask_value_count == 0
             ? BAD_INPUT("--mask-values cannot be '%s'; give up to %d numbers between commas", text,
                         COUNT_OF(set->mask_values))
             : REC_OK;
}

static rec_status find_mask(const struct data_set *set, struct sources *sources) {
  const char *text = set->arguments->flag[FLAG_MASK];
  sources->count = 0;
  if (text) {
    return strcmp(text, "none") == 0 ? REC_OK : sources_parse(sources, FLAG_MASK, text, "mask");
  }
  if (set->points.rows) {
    return REC_OK;
  }
  TRY(sources_find_beside(sources, set, name_numbered_as_data(set, "mask").text));
  return sources->count > 0 ? REC_OK : sources_find_beside(sources, set, "mask");
}

/* For a mask whose flags the user did not explain. */
static rec_status consider_flags(const struct job *job, const struct data_set *set,
                                 bool *adds_nothing) {
  struct dataset *mask = set->mask.grid[0];
  const struct phrase meanings = meanings_of(mask);
  *adds_nothing =
      meanings.text[0] && !set->arguments->flag[FLAG_MASK] && set->arguments->command == SOLVE;
  for (int i = 0; *adds_nothing && i < set->components; i++) {
    TRY(survey_flags(job, set->mask.grid[i % set->mask.count], set->data.grid[i], adds_nothing));
  }
  if (*adds_nothing) {
    dataset_add_note(mask, "it holds flags (%s), and is left out, since all the data have one flag",
                     meanings.text);
  } else if (meanings.text[0]) {
    dataset_add_note(mask,
                     "its flags are: %s. The cells where it is 1 are taken as observed; for those "
                     "where it is 0, give --invert-mask",
                     meanings.text);
  }
  return REC_OK;
}

static rec_status make_holes(struct job *job, struct data_set *set, const char *fraction) {
  TRY(holes_init(&set->holes, job->ndim, job->shape, fraction, rec_get(job->solver, "seed")));
  TRY(rec_set_label(job->solver, "mask", "--holes"));
  return rec_set_reader(job->solver, "mask", holes_read, &set->holes);
}

static rec_status attach_mask(struct job *job, struct data_set *set) {
  TRY(rec_set_label(job->solver, "mask", set->mask.label));
  for (int i = 0; i < set->mask.count; i++) {
    set->mask_readers[i] = (struct mask_reader){set, i};
    TRY(rec_set_reader(job->solver, layer_name("mask", i, set->mask.count).text, read_mask,
                       &set->mask_readers[i]));
  }
  return REC_OK;
}

rec_status job_open_mask(struct job *job, struct data_set *set) {
  static struct sources sources;
  const char *const *flag = set->arguments->flag;
  const bool is_explained = flag[FLAG_INVERT_MASK] || flag[FLAG_MASK_VALUES];
  if (set->mask.column[0]) {
    TRY(parse_values(set));
    return attach_mask(job, set);
  }
  TRY(find_mask(set, &sources));
  if (sources.count == 0 && is_explained) {
    return BAD_INPUT("--%s has no mask to apply to; give --mask %s",
                     flag[FLAG_INVERT_MASK] ? "invert-mask" : "mask-values",
                     is_measured_at_points(set->arguments) ? "COLUMN" : "GRID");
  }
  if (sources.count == 0) {
    return flag[FLAG_HOLES] ? make_holes(job, set, flag[FLAG_HOLES]) : REC_OK;
  }
  TRY(parse_values(set));
  TRY(job_open_grids(job, set, &(struct grid_use){.flag = FLAG_MASK, .missing = MISSING_IN_MASK},
                     &sources, &set->mask));
  bool adds_nothing = false;
  TRY(is_explained ? REC_OK : consider_flags(job, set, &adds_nothing));
  return adds_nothing ? REC_OK : attach_mask(job, set);
}
