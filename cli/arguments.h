/* The command line: the program's own flags, and the library's options as further flags. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "base/text.h"

enum command { SOLVE = 1, SIMULATE = 2, PLAN = 4, SELFTEST = 8, ANY_JOB = SOLVE | SIMULATE | PLAN };

enum flag {
  FLAG_INPUT,
  FLAG_POINTS,
  FLAG_COORDINATES,
  FLAG_SKY,
  FLAG_VALUE,
  FLAG_RANDOMS,
  FLAG_PREDICT,
  FLAG_AND,
  FLAG_SHAPE,
  FLAG_DTYPE,
  FLAG_ORDER,
  FLAG_BOX,
  FLAG_MASK,
  FLAG_INVERT_MASK,
  FLAG_MASK_VALUES,
  FLAG_HOLES,
  FLAG_SIGMA,
  FLAG_VARIANCE,
  FLAG_WEIGHT,
  FLAG_EXPOSURE,
  FLAG_TRUTH,
  FLAG_INITIAL,
  FLAG_POWER,
  FLAG_POWER_LAW,
  FLAG_POWER_COLUMNS,
  FLAG_POWER_FORM,
  FLAG_PSF,
  FLAG_TRANSFER,
  FLAG_NOISE_POWER,
  FLAG_OUTPUT,
  FLAG_KEEP_SAMPLES,
  FLAG_PLOT,
  FLAG_RANKS,
  FLAG_JSON,
  FLAG_QUIET,
  FLAG_HELP,
  FLAG_VERSION,
  FLAG_COUNT
};

struct flag_description {
  const char *name, *argument, *help;
  int commands;
  bool is_of_set;
};

extern const struct flag_description flags[FLAG_COUNT];

enum { MOST_OPTIONS = 64 };

/* A data set's own flags and the common ones, as typed; NULL if not given, and "true" for a switch.
 * The last of a repeated flag counts. */
struct arguments {
  enum command command;
  const char *flag[FLAG_COUNT];
  const char *option[MOST_OPTIONS]; /* numbered as by rec_option_at */
  char parameters[1024];            /* every --param, between commas */
  char repeat_note[512];            /* of the first set: a repeat that was hardly meant; or empty */
};

struct command_line {
  int set_count;
  struct arguments sets[REC_MOST_SETS];
};

rec_status command_line_parse(struct command_line *line, int count, char *const *words);

/* Returns the status. If it is a failure and there are several sets, its message names this one. */
rec_status name_the_set(rec_status status, int index, int set_count);

/* A library option's value as typed, or NULL. */
const char *given_option(const struct arguments *arguments, const char *name);

static inline bool is_automatic(const struct arguments *arguments) {
  return given_option(arguments, "auto");
}

/* Its data are values at points; simulate makes those values. */
static inline bool is_measured_at_points(const struct arguments *set) {
  return set->flag[FLAG_POINTS] && (set->flag[FLAG_VALUE] || set->command == SIMULATE);
}

/* Its points are counted in the cells. */
static inline bool is_catalogue(const struct arguments *set) {
  return set->flag[FLAG_POINTS] && !is_measured_at_points(set);
}

static inline bool names_data(const struct arguments *set) {
  return set->flag[FLAG_INPUT] || set->flag[FLAG_POINTS];
}

/* The program's own flags, and from FLAG_COUNT on the library's; false past the last. */
bool any_flag_at(int index, rec_option *flag);

#endif
