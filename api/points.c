#include "api/points.h"

#include "model/joint/at_points.h"

#include <string.h>

static rec_status require_table(const char *name, int *kind) {
  *kind = find_table(name);
  return *kind >= 0 ? REC_OK
                    : BAD_INPUT("there is no table '%s'; the tables are points, catalogue, randoms "
                                "and predict",
                                name);
}

/* A catalogue and its randoms stand in for an input grid while they last. */
static rec_status stand_in(rec_solver *solver, enum input input, const char *name,
                           rec_reader reader, bool is_there) {
  struct problem *problem = &solver->selected->problem;
  if (is_there) {
    return rec_set_reader(solver, name, reader, problem);
  }
  return problem->input[input].reader == reader
             ? rec_set_grid(solver, name, NULL, REC_FLOAT64, NULL)
             : REC_OK;
}

rec_status rec_set_points(rec_solver *solver, const char *table, int64_t rows) {
  REQUIRE(solver);
  REQUIRE(table);
  int kind = 0;
  TRY(require_table(table, &kind));
  if (rows < 0) {
    return BAD_INPUT("a table cannot have %lld rows; give 0 or more", (long long)rows);
  }
  solver->selected->problem.tables[kind] = (struct point_table){.rows = rows};
  solver->request.problem.revision++;
  refresh_labels(solver->selected);
  return kind == TABLE_CATALOGUE ? stand_in(solver, INPUT_DATA, "data", read_counts, rows > 0)
         : kind == TABLE_RANDOMS
             ? stand_in(solver, INPUT_NOISE, "exposure", read_exposure, rows > 0)
             : REC_OK;
}

/* A position of the other kind forgets those so far. */
static rec_status find_column(rec_solver *solver, const char *table_name, const char *name,
                              struct point_table **table, struct source **column) {
  int kind = 0;
  TRY(require_table(table_name, &kind));
  struct point_table *own = *table = &solver->selected->problem.tables[kind];
  if (own->rows == 0) {
    return BAD_INPUT("the table '%s' has no rows; call rec_set_points first", table_name);
  }
  const bool is_counted = kind == TABLE_CATALOGUE || kind == TABLE_RANDOMS;
  if (is_counted && strcmp(name, "weight") == 0) {
    *column = &own->weight;
    return REC_OK;
  }
  const int ndim = solver->request.window.ndim;
  const struct numbered_name split = split_name(name);
  for (int axis = 0; axis < ndim; axis++) {
    const bool is_sky = strcmp(name, sky_column_names[axis]) == 0;
    if (is_sky ||
        (strcmp(split.name, "coordinate") == 0 && split.has_number && split.number == axis)) {
      if (is_sky != own->is_sky) {
        memset(own->position, 0, sizeof own->position);
      }
      own->is_sky = is_sky;
      *column = &own->position[axis];
      return REC_OK;
    }
  }
  return BAD_INPUT(
      "the table '%s' can have no column '%s'; set coordinate[0] to coordinate[%d], or "
      "ra%s%s",
      table_name, name, ndim - 1, ndim == 3 ? ", dec and z" : " and dec",
      is_counted ? "; and any weight" : "");
}

rec_status rec_set_point_column(rec_solver *solver, const char *table, const char *column,
                                const void *values, rec_type type, const int64_t *stride) {
  REQUIRE(solver);
  REQUIRE(table);
  REQUIRE(column);
  struct point_table *own = NULL;
  struct source *place = NULL;
  TRY(find_column(solver, table, column, &own, &place));
  struct source source = {.kind = values ? SOURCE_ARRAY : SOURCE_NONE};
  TRY(flat_array_init(&source.array, own->rows, values, type, stride));
  *place = source;
  return REC_OK;
}

rec_status rec_set_point_reader(rec_solver *solver, const char *table, const char *column,
                                rec_reader reader, void *context) {
  REQUIRE(solver);
  REQUIRE(table);
  REQUIRE(column);
  REQUIRE(reader);
  struct point_table *own = NULL;
  struct source *place = NULL;
  TRY(find_column(solver, table, column, &own, &place));
  *place = (struct source){SOURCE_READER, .reader = reader, .context = context};
  return REC_OK;
}

/* A plan for ranks that are not there takes the fullest slab. */
static rec_status count_for_ranks(const struct request *request, const struct point_table *table,
                                  const struct grid *grid, int64_t *room) {
  const struct point_frame frame = frame_of(&request->options);
  const struct communicator *communicator = request->communicator;
  return count_points_in_slab(table, &frame, grid, communicator->reduce ? communicator->rank : -1,
                              communicator->ranks, room);
}

rec_status find_room_for_points(struct request *request, const struct grid *grid) {
  static const enum table_kind sorted[] = {TABLE_POINTS, TABLE_TARGETS};
  for (struct request *set = request; set; set = set->next_set) {
    for (int i = 0; i < COUNT_OF(sorted); i++) {
      const struct point_table *table = &set->problem.tables[sorted[i]];
      int64_t *room = &set->room_for_points[sorted[i]];
      *room = table->rows;
      if (table->rows > 0 && request->communicator && request->communicator->ranks > 1) {
        TRY(count_for_ranks(request, table, grid, room));
        *room = greatest(*room, 1);
      }
      if (*room > INT32_MAX) {
        return BAD_INPUT("%s has over 2^31 rows for one process; run reconstruct-mpi on more ranks",
                         table->label);
      }
    }
  }
  return REC_OK;
}

/* The same arrays may hold other positions than they did in the last run. */
static rec_status take_in_sets(struct request *request, struct assembly *assembly) {
  struct joint *joint = assembly->posterior.joint;
  int i = 0;
  for (struct request *set = request; set; set = set->next_set, i++) {
    request->problem.revision += has_table(&set->problem, TABLE_POINTS);
    TRY(about_set(request, set, joint ? set_read_points(&joint->sets[i], &set->problem) : REC_OK));
    TRY(about_set(
        request, set,
        has_table(&set->problem, TABLE_CATALOGUE)
            ? catalogue_count(&assembly->catalogues[i], &assembly->workspace, &set->problem)
            : REC_OK));
  }
  return REC_OK;
}

rec_status take_in_tables(rec_solver *solver) {
  if (!has_any_table(&solver->request)) {
    return REC_OK;
  }
  enter_engine(solver);
  return leave_engine(solver, take_in_sets(&solver->request, &solver->assembly));
}
