/* Giving a solver the grid that suits its points. */
#include "api/prepare.h"
#include "model/points/catalogue.h"
#include "setup/grid_choice.h"
#include "setup/point_conflicts.h"

#include <string.h>

/* A grid that does not fit is tried again with cells this much wider, down to so few. */
static const double coarser = 1.15;
enum { FEWEST_CELLS = 256 };

rec_status rec_create_for_points(rec_solver **solver, int ndim) {
  TRY(rec_create(solver, ndim, (const int64_t[]){2, 2, 2}, (const double[]){1, 1, 1}));
  (*solver)->request.lacks_grid = true;
  return REC_OK;
}

static rec_status set_numbers(rec_solver *solver, const char *name, const double *numbers,
                              int count) {
  char text[OPTION_BYTES] = "";
  for (int i = 0; i < count; i++) {
    append(text, sizeof text, "%s%s", i ? "," : "", number_text(numbers[i]).text);
  }
  return rec_set(solver, name, text);
}

static bool lies_on_grid(const struct source *source) {
  return source->kind != SOURCE_NONE && source->kind != SOURCE_UNIFORM &&
         source->flat_length == 0 && source->reader != read_counts &&
         source->reader != read_exposure;
}

static rec_status check_nothing_on_grid(const struct request *request) {
  for (const struct request *set = request; set; set = set->next_set) {
    for (int i = 0; i < INPUT_COUNT * MOST_PARTS; i++) {
      const struct source source = source_of(&set->problem, i / MOST_PARTS, i % MOST_PARTS);
      if (lies_on_grid(&source) || set->psf.values) {
        return BAD_INPUT("%s was set for the solver's present shape; keep that shape, or set it "
                         "after rec_choose_grid",
                         set->psf.values ? set->problem.psf_label : source.label);
      }
    }
  }
  return REC_OK;
}

static rec_status take_grid(rec_solver *solver, const struct grid_choice *choice, bool pads) {
  struct request *request = &solver->request;
  struct grid grid;
  TRY(grid_init(&grid, choice->ndim, choice->shape, choice->box));
  TRY(memcmp(grid.shape, request->window.shape, sizeof grid.shape) == 0
          ? REC_OK
          : check_nothing_on_grid(request));
  TRY(set_numbers(solver, "origin", choice->origin, choice->ndim));
  for (struct request *set = request; set; set = set->next_set) {
    set->window = set->problem.grid = grid;
  }
  request->lacks_grid = false;
  request->problem.revision++;
  solver->result = RESULT_NONE;
  report_begin(&solver->report, &grid);
  double padding[3];
  for (int axis = 0; axis < grid.ndim; axis++) {
    padding[axis] = (double)most_padding_of_sets(request, axis);
  }
  return pads ? set_numbers(solver, "pad", padding, grid.ndim) : REC_OK;
}

static rec_status choose_centre(rec_solver *solver) {
  double centre[2] = {NAN, NAN};
  TRY(isnan(solver->request.options.centre[0]) ? find_centre(&solver->request, centre) : REC_OK);
  return isnan(centre[0]) ? REC_OK : set_numbers(solver, "centre", centre, 2);
}

static rec_status look_at_tables(rec_solver *solver, bool surveys, struct survey *survey) {
  TRY(check_columns(&solver->request));
  TRY(choose_centre(solver));
  return surveys ? survey_tables(&solver->request, survey) : REC_OK;
}

/* Any other refusal of the plan is left to the run, since inputs may still be set. */
static rec_status choose_grid(rec_solver *solver, struct grid_choice *grid) {
  const struct grid_choice given = *grid;
  const struct request *request = &solver->request;
  const bool is_whole = given.shape[0] != 0 && given.box[0] != 0 && !isnan(given.origin[0]);
  const bool pads = given.box[0] == 0 && (!option_is_given(&request->options, "pad") ||
                                          request->options.padding[0] == AUTOMATIC);
  struct survey survey = {0};
  TRY(agree(request->communicator, look_at_tables(solver, !is_whole, &survey)));
  double cell = given.shape[0] == 0 ? cell_for_points(request, &survey, &given) : 0;
  do {
    *grid = given;
    TRY(is_whole ? REC_OK : complete_grid(&survey, cell, grid));
    TRY(take_grid(solver, grid, pads));
    cell *= coarser;
  } while (given.shape[0] == 0 && request->window.cells > FEWEST_CELLS &&
           plan_run(solver, TO_PLAN) == REC_NO_MEMORY);
  return REC_OK;
}

rec_status rec_choose_grid(rec_solver *solver, int64_t *shape, double *box, double *origin) {
  REQUIRE(solver);
  REQUIRE(shape);
  REQUIRE(box);
  REQUIRE(origin);
  struct grid_choice grid = {.ndim = solver->request.window.ndim};
  for (int axis = 0; axis < grid.ndim; axis++) {
    grid.shape[axis] = shape[0] == 0 ? 0 : shape[axis];
    grid.box[axis] = box[0] == 0 ? 0 : box[axis];
    grid.origin[axis] = isnan(origin[0]) ? NAN : origin[axis];
  }
  TRY(choose_grid(solver, &grid));
  for (int axis = 0; axis < grid.ndim; axis++) {
    shape[axis] = grid.shape[axis];
    box[axis] = grid.box[axis];
    origin[axis] = grid.origin[axis];
  }
  return REC_OK;
}
