/* Setting the input grids, and what messages call them. */
#include "api/handle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const input_names[LABEL_COUNT] = {
    "data", "sigma", "mask", "initial", "truth", "power", "noise-power", "transfer", "psf"};
static const char *const noise_names[] = {
    [NOISE_SIGMA] = "sigma", [NOISE_VARIANCE] = "variance", [NOISE_EXPOSURE] = "exposure"};

struct numbered_name split_name(const char *name) {
  struct numbered_name split = {"", false, 0};
  const char *bracket = strchr(name, '[');
  split.has_number = bracket && bracket[1] >= '0' && bracket[1] < '0' + MOST_PARTS &&
                     strcmp(bracket + 2, "]") == 0;
  split.number = split.has_number ? bracket[1] - '0' : 0;
  append(split.name, sizeof split.name, "%.*s",
         split.has_number ? (int)(bracket - name) : (int)sizeof split.name, name);
  return split;
}

void refresh_labels(struct request *set) {
  struct problem *problem = &set->problem;
  const char **of_tables[] = {&problem->spectrum_label, &problem->noise_spectrum_label,
                              &problem->transfer_label, &problem->psf_label};
  for (int i = 0; i < LABEL_COUNT; i++) {
    const char *name = i == INPUT_NOISE ? noise_names[problem->noise_kind] : input_names[i];
    *(i < INPUT_COUNT ? &problem->input[i].label : of_tables[i - INPUT_COUNT]) =
        set->labels[i] ? set->labels[i] : name;
  }
  for (int i = 0; i < TABLE_KINDS; i++) {
    problem->tables[i].label = set->table_labels[i] ? set->table_labels[i] : table_names[i];
  }
}

static int find_noise_kind(const char *name) {
  int kind = COUNT_OF(noise_names) - 1;
  while (kind >= 0 && strcmp(name, noise_names[kind]) != 0) {
    kind--;
  }
  return kind;
}

/* An input of one data set; the common ones are the first set's. */
struct place {
  struct request *set;
  int input;
  struct numbered_name name;
};

/* Looks among the first `count` names. */
static rec_status find_input(rec_solver *solver, const char *name, int count, struct place *place) {
  REQUIRE(name);
  const struct numbered_name split = split_name(name);
  for (int input = 0; input < count; input++) {
    if (strcmp(split.name, input_names[input]) == 0 ||
        (input == INPUT_NOISE && find_noise_kind(split.name) >= 0)) {
      const bool is_common = input >= INPUT_INITIAL && input <= LABEL_POWER;
      *place = (struct place){is_common ? &solver->request : solver->selected, input, split};
      return REC_OK;
    }
  }
  return BAD_INPUT(
      "there is no input grid '%s'; the grids are data, sigma, variance, exposure, mask, "
      "initial and truth, with a number from [0] to [7] for one of several",
      name);
}

/* A grid without a number replaces all, and so does another kind of noise. */
static rec_status set_source(const struct place *place, const struct source *source) {
  struct request *set = place->set;
  struct problem *problem = &set->problem;
  const int input = place->input;
  bool replaces_all = !place->name.has_number;
  if (input == INPUT_NOISE) {
    if (source->kind == SOURCE_UNIFORM && !(source->uniform > 0 && isfinite(source->uniform))) {
      return BAD_INPUT(
          "%s is %g; a noise or exposure for the whole grid must be positive and finite",
          set->labels[input] ? set->labels[input] : place->name.name, source->uniform);
    }
    const enum noise_kind kind = (enum noise_kind)find_noise_kind(place->name.name);
    replaces_all |= kind != problem->noise_kind;
    set->sigma_is_auto = false;
    problem->noise_kind = kind;
  }
  if (replaces_all) {
    problem->input[input] = (struct source){0};
    memset(problem->later_parts[input], 0, sizeof problem->later_parts[input]);
  }
  problem->is_numbered[input] = place->name.has_number;
  *(place->name.number > 0 ? &problem->later_parts[input][place->name.number - 1]
                           : &problem->input[input]) = *source;
  refresh_labels(set);
  return REC_OK;
}

static int64_t flat_length_of(const struct place *place) {
  return place->input < INPUT_INITIAL
             ? flat_length_of_data(&place->set->problem, place->set->callers_operator.length)
             : 0;
}

rec_status rec_set_grid(rec_solver *solver, const char *name, const void *values, rec_type type,
                        const int64_t *strides) {
  REQUIRE(solver);
  struct place place;
  TRY(find_input(solver, name, INPUT_COUNT, &place));
  struct source source = {values ? SOURCE_ARRAY : SOURCE_NONE,
                          .flat_length = flat_length_of(&place)};
  TRY(source.flat_length > 0
          ? flat_array_init(&source.array, source.flat_length, values, type, strides)
          : array_init(&source.array, &solver->request.window, values, type, strides));
  return set_source(&place, &source);
}

rec_status device_array_init(struct source *source, const rec_solver *solver, const void *values,
                             rec_type type, const int64_t *strides) {
  *source = (struct source){.kind = values ? SOURCE_DEVICE_ARRAY : SOURCE_NONE};
  TRY(array_init(&source->array, &solver->request.window, values, type, strides));
  return array_is_aligned(&source->array)
             ? REC_OK
             : BAD_INPUT("a device array must be aligned; make its address and strides multiples "
                         "of its element's size");
}

rec_status rec_set_device_grid(rec_solver *solver, const char *name, const void *values,
                               rec_type type, const int64_t *strides) {
  REQUIRE(solver);
  struct place place;
  TRY(find_input(solver, name, INPUT_COUNT, &place));
  struct source source;
  TRY(device_array_init(&source, solver, values, type, strides));
  return set_source(&place, &source);
}

rec_status rec_set_uniform(rec_solver *solver, const char *name, double value) {
  REQUIRE(solver);
  struct place place;
  TRY(find_input(solver, name, INPUT_COUNT, &place));
  return set_source(&place, &(struct source){SOURCE_UNIFORM, .uniform = value});
}

rec_status rec_set_sigma_auto(rec_solver *solver) {
  REQUIRE(solver);
  struct place place;
  TRY(find_input(solver, "sigma", INPUT_COUNT, &place));
  TRY(set_source(&place, &(struct source){.kind = SOURCE_NONE}));
  place.set->sigma_is_auto = true;
  return REC_OK;
}

rec_status rec_set_reader(rec_solver *solver, const char *name, rec_reader reader, void *context) {
  REQUIRE(solver);
  struct place place;
  REQUIRE(reader);
  TRY(find_input(solver, name, INPUT_COUNT, &place));
  return set_source(&place, &(struct source){SOURCE_READER, .reader = reader, .context = context,
                                             .flat_length = flat_length_of(&place)});
}

rec_status rec_set_label(rec_solver *solver, const char *name, const char *label) {
  REQUIRE(solver);
  REQUIRE(name);
  REQUIRE(label);
  struct place place = {.set = solver->selected};
  const int table = find_table(name);
  TRY(table >= 0 ? REC_OK : find_input(solver, name, LABEL_COUNT, &place));
  char *copy = strdup(label);
  if (!copy) {
    return NO_MEMORY("a label");
  }
  char **own = table >= 0 ? &place.set->table_labels[table] : &place.set->labels[place.input];
  free(*own);
  *own = copy;
  refresh_labels(place.set);
  return REC_OK;
}
