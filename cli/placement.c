#include "cli/placement.h"

#include <math.h>
#include <string.h>

rec_status job_place_grid(struct job *job) {
  const int given = parse_numbers(rec_get(job->solver, "origin"), ',', job->origin, 3);
  for (int i = 0; i < job->ndim; i++) {
    job->origin[i] = job->chose_origin ? NAN : job->origin[given > 1 ? i : 0];
  }
  return job->has_tables ? rec_choose_grid(job->solver, job->shape, job->box, job->origin) : REC_OK;
}

enum placement placement_of(const struct job *job) {
  for (const struct data_set *set = job->sets; set < job->sets + job->set_count; set++) {
    if (set->positions.flag == FLAG_SKY) {
      return job->ndim == 2 ? PLACED_ON_TANGENT_PLANE : PLACED_IN_COMOVING_SPACE;
    }
  }
  return job->has_tables || given_option(job->arguments, "origin") ? PLACED_IN_COORDINATES
                                                                   : PLACED_NOWHERE;
}

bool tangent_point(const struct job *job, double centre[2]) {
  return placement_of(job) == PLACED_ON_TANGENT_PLANE &&
         parse_numbers(rec_get(job->solver, "centre"), ',', centre, 2) == 2;
}

/* If all the first table's columns state the same. */
static const char *unit_of_coordinates(const struct job *job) {
  const struct position_column *positions = job->sets->points.positions;
  const char *unit = job->sets->points.rows ? row_column_unit(positions->column) : "";
  for (int i = 1; *unit && i < job->ndim; i++) {
    unit = strcmp(unit, row_column_unit(positions[i].column)) == 0 ? unit : "";
  }
  return unit;
}

const char *unit_of_box(const struct job *job) {
  const enum placement placement = placement_of(job);
  if (placement == PLACED_ON_TANGENT_PLANE || placement == PLACED_IN_COMOVING_SPACE) {
    return placement == PLACED_ON_TANGENT_PLANE ? "rad" : "Mpc/h";
  }
  return job->stated_box.unit.text[0] ? job->stated_box.unit.text : unit_of_coordinates(job);
}

struct phrase numbers_text(const double *numbers, int count) {
  struct phrase phrase = {""};
  for (int i = 0; i < count; i++) {
    append(phrase.text, sizeof phrase.text, "%s%s", i ? "," : "", number_text(numbers[i]).text);
  }
  return phrase;
}

void add_grid_flags(struct flag_line *line, const struct job *job, bool only_chosen) {
  if (job->chose_shape || !only_chosen) {
    add_flag(line, "shape", integers_text(job->shape, job->ndim, "x").text);
  }
  if (job->chose_box || !only_chosen) {
    add_flag(line, "box", numbers_text(job->box, job->ndim).text);
  }
  if (job->chose_origin || !only_chosen) {
    add_flag(line, "origin", numbers_text(job->origin, job->ndim).text);
  }
  const char *pad = rec_get(job->solver, "pad");
  if (job->chose_box && !given_option(job->arguments, "pad") && strcmp(pad, "auto") != 0) {
    add_flag(line, "pad", pad);
  }
  const char *given = given_option(job->arguments, "centre");
  double centre[2];
  if (tangent_point(job, centre) && (!given || strcmp(given, "auto") == 0 || !only_chosen)) {
    add_flag(line, "centre", numbers_text(centre, 2).text);
  }
}
