#include "cli/point_report.h"

#include "cli/json.h"
#include "cli/placement.h"

#include <string.h>

const char *place_of_data(const struct data_set *set) {
  return is_measured_at_points(set->arguments) ? "point" : "cell";
}

const char *place_of_all_data(const struct job *job) {
  for (int i = 1; i < job->set_count; i++) {
    if (strcmp(place_of_data(&job->sets[i]), place_of_data(job->sets)) != 0) {
      return "place";
    }
  }
  return place_of_data(job->sets);
}

void print_placement(const struct job *job) {
  if (placement_of(job) == PLACED_NOWHERE) {
    return;
  }
  for (int i = 0; i < job->ndim; i++) {
    fprintf(stderr, "%s%.8g", i ? ", " : "origin    ", job->origin[i]);
  }
  fprintf(stderr, "%s%s", *unit_of_box(job) ? " " : "", unit_of_box(job));
  double centre[2];
  if (tangent_point(job, centre)) {
    fprintf(stderr, ", north and east on the plane that touches RA %.8g, Dec %.8g", centre[0],
            centre[1]);
  } else if (placement_of(job) == PLACED_IN_COMOVING_SPACE) {
    fprintf(stderr, ", in equatorial z, y and x from the observer, for --omega-m %s",
            rec_get(job->solver, "omega-m"));
  }
  fputc('\n', stderr);
}

void print_tables_of_set(const struct data_set *set) {
  for (int i = 0; set->points.rows && i < set->positions.count; i++) {
    fprintf(stderr, "%s%s%s", i ? ", " : "; at ", set->positions.each[i].name.text,
            set->points.positions[i].factor != 1 ? " (in radians)" : "");
  }
  if (is_catalogue(set->arguments)) {
    fprintf(stderr, "; counted%s", set->points.weight ? " with weights" : "");
  }
  if (set->randoms.rows) {
    fprintf(stderr, ", against %s%s", row_table_label(set->randoms.rows),
            set->randoms.weight  ? " with theirs"
            : set->points.weight ? ", which has none"
                                 : "");
  }
}

static void print_rows_used(const rec_solver *solver) {
  static const char *const causes[][2] = {{"points_without_position", "without a position"},
                                          {"points_outside", "outside the box"},
                                          {"points_without_value", "without a value"},
                                          {"points_without_weight", "without weight"},
                                          {"points_without_exposure", "without exposure"}};
  fprintf(stderr, "points    %.0f of %.0f used", rec_report(solver, "points_used"),
          rec_report(solver, "points"));
  const char *before = "; left out: ";
  for (int i = 0; i < COUNT_OF(causes); i++) {
    if (rec_report(solver, causes[i][0]) >= 0) {
      fprintf(stderr, "%s%.0f %s", before, rec_report(solver, causes[i][0]), causes[i][1]);
      before = ", ";
    }
  }
  if (rec_report(solver, "points_repeated") >= 0) {
    fprintf(stderr, "; %.0f at a repeated position", rec_report(solver, "points_repeated"));
  }
  if (rec_report(solver, "randoms_used") >= 0) {
    fprintf(stderr, "; %.0f randoms used", rec_report(solver, "randoms_used"));
  }
  fputc('\n', stderr);
}

void print_point_counts(const struct job *job) {
  if (rec_report(job->solver, "points") > 0) {
    print_rows_used(job->solver);
  }
  int64_t predictions = 0;
  for (const struct data_set *set = job->sets; set < job->sets + job->set_count; set++) {
    predictions += set->predict.rows ? row_table_rows(set->predict.rows) : 0;
  }
  if (predictions > 0) {
    fprintf(stderr, "predict   at %lld points, of which %.0f are outside the box and so NaN\n",
            (long long)predictions, rec_report(job->solver, "predictions_outside"));
  }
}

void print_point_notes(const struct job *job) {
  for (const struct data_set *set = job->sets; set < job->sets + job->set_count; set++) {
    if (set->note[0]) {
      fprintf(stderr, "note: %s: %s\n", row_table_label(set->points.rows), set->note);
    }
  }
  if (job->has_tables && job->first_grid && !given_option(job->arguments, "origin")) {
    fprintf(stderr,
            "note: %s: the corner of its first cell is taken to be at 0 in the points' "
            "coordinates; if it is not, give --origin%s\n",
            job->first_grid->label,
            placement_of(job) == PLACED_ON_TANGENT_PLANE ? " and --centre" : "");
  }
}

static void print_json_numbers(const char *name, const double *numbers, int count) {
  printf(",\n  \"%s\": %s", name, count > 0 ? "[" : "null");
  for (int i = 0; i < count; i++) {
    printf("%s%s", json_number_text(numbers[i]).text, i + 1 < count ? ", " : "]");
  }
}

void print_json_placement(const struct job *job) {
  double centre[2] = {0};
  print_json_numbers("box", job->box, job->ndim);
  print_json_numbers("origin", job->origin, placement_of(job) == PLACED_NOWHERE ? 0 : job->ndim);
  print_json_numbers("centre", centre, tangent_point(job, centre) ? 2 : 0);
}
