/* The job's mask: from a flag or from beside the data, as 1 where observed and 0 elsewhere. */
#include "cli/job.h"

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

static rec_status refuse_value(const struct job *job, int64_t cell, double value) {
  const struct dataset *mask = &job->dataset[ROLE_MASK];
  struct grid grid;
  TRY(grid_init(&grid, job->ndim, job->shape, job->box));
  const struct phrase meanings = meanings_of(mask);
  return BAD_INPUT(
      "%s holds %g at %s, where a mask is 1 if observed and 0 if not%s%s%s; list the values "
      "that mean observed with --mask-values, give --invert-mask if all but 0 are "
      "bad, or leave it out with --mask none",
      mask->label, value, grid_cell_text(&grid, cell).text,
      meanings.text[0] ? " (its flags are: " : "", meanings.text, meanings.text[0] ? ")" : "");
}

static bool is_listed(const struct job *job, double value) {
  for (int i = 0; i < job->mask_value_count; i++) {
    if (value == job->mask_values[i]) {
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
  struct job *job = context;
  struct dataset *mask = &job->dataset[ROLE_MASK];
  const bool is_inverted = job->arguments->flag[FLAG_INVERT_MASK];
  TRY(dataset_read(mask, start, count, values));
  int64_t first = 0;
  const int64_t cells = flatten_block(&mask->seen, start, count, &first);
  if (!is_inverted && job->mask_value_count == 0 && are_all_0_or_1(values, cells)) {
    return REC_OK;
  }
  for (int64_t i = 0; i < cells; i++) {
    const double value = values[i];
    if (isnan(value) || job->mask_value_count > 0) {
      values[i] = !isnan(value) && is_listed(job, value) != is_inverted;
    } else if (value == 0 || value == 1) {
      values[i] = is_inverted ? 1 - value : value;
    } else if (value == floor(value)) {
      TRY(is_inverted ? REC_OK : refuse_value(job, first + i, value));
      values[i] = 0;
    }
  }
  return REC_OK;
}

/* Whether it holds flags beyond 0 and 1, and every datum has the same one. */
static rec_status survey_flags(struct job *job, bool *adds_nothing) {
  static double flags_here[REC_BLOCK_CELLS];
  static double data_here[REC_BLOCK_CELLS];
  struct grid grid;
  TRY(grid_init(&grid, job->ndim, job->shape, job->box));
  double flag_of_data = NAN;
  bool has_others = false;
  bool is_uniform = true;
  for (struct block block = {0}; is_uniform && grid_next_block(&grid, &block);) {
    TRY(dataset_read(&job->dataset[ROLE_MASK], block.start, block.count, flags_here));
    TRY(dataset_read(&job->dataset[ROLE_DATA], block.start, block.count, data_here));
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
  gaps_count_anew(&job->dataset[ROLE_MASK].gaps);
  gaps_count_anew(&job->dataset[ROLE_DATA].gaps);
  return REC_OK;
}

static rec_status parse_values(struct job *job) {
  const char *text = job->arguments->flag[FLAG_MASK_VALUES];
  job->mask_value_count =
      text ? parse_numbers(text, ',', job->mask_values, COUNT_OF(job->mask_values)) : 0;
  return text && job->mask_value_count == 0
             ? BAD_INPUT("--mask-values cannot be '%s'; give up to %d numbers between commas", text,
                         COUNT_OF(job->mask_values))
             : REC_OK;
}

rec_status job_open_mask(struct job *job) {
  const char *const *flag = job->arguments->flag;
  const bool is_explained = flag[FLAG_INVERT_MASK] || flag[FLAG_MASK_VALUES];
  const bool is_declined = flag[FLAG_MASK] && strcmp(flag[FLAG_MASK], "none") == 0;
  struct location location;
  if (flag[FLAG_MASK] && !is_declined) {
    location_parse(&location, flag[FLAG_MASK], "mask");
  } else if (is_declined || !job_find_in_input(job, "mask", &location)) {
    return is_explained ? BAD_INPUT("--%s has no mask to apply to; give --mask GRID",
                                    flag[FLAG_INVERT_MASK] ? "invert-mask" : "mask-values")
                        : REC_OK;
  }
  TRY(parse_values(job));
  TRY(job_open_grid(job, ROLE_MASK, &location, MISSING_IN_MASK));
  TRY(job_fit_grid(job, ROLE_MASK, "mask"));
  struct dataset *mask = &job->dataset[ROLE_MASK];
  const struct phrase meanings = meanings_of(mask);
  bool adds_nothing = false;
  if (!flag[FLAG_MASK] && !is_explained && meanings.text[0] && job->arguments->command == SOLVE) {
    TRY(survey_flags(job, &adds_nothing));
  }
  if (adds_nothing) {
    dataset_add_note(mask, "it holds flags (%s), and is left out, since all the data have one flag",
                     meanings.text);
    return REC_OK;
  }
  if (!is_explained && meanings.text[0]) {
    dataset_add_note(mask,
                     "its flags are: %s. The cells where it is 1 are taken as observed; for those "
                     "where it is 0, give --invert-mask",
                     meanings.text);
  }
  TRY(rec_set_label(job->solver, "mask", mask->label));
  return rec_set_reader(job->solver, "mask", read_mask, job);
}
