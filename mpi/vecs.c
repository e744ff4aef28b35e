/* Between a DMDA's Vecs and the solver's slabs. */
#include "mpi/ranks.h"

#include <stdlib.h>
#include <string.h>

void route_free(struct route *route) {
  VecScatterDestroy(&route->scatter);
  VecDestroy(&route->slab);
  VecDestroy(&route->vec);
}

static PetscErrorCode fits(const struct ranks *ranks, Vec vec, const struct grid *grid,
                           bool *good) {
  DM dm = NULL;
  PetscBool is_dmda = PETSC_FALSE;
  PetscCall(VecGetDM(vec, &dm));
  PetscCall(PetscObjectTypeCompare((PetscObject)dm, DMDA, &is_dmda));
  PetscInt ndim = 0;
  PetscInt sides[3] = {0};
  PetscInt size = 0;
  int kinship = MPI_UNEQUAL;
  if (is_dmda) {
    PetscCall(DMDAGetInfo(dm, &ndim, &sides[0], &sides[1], &sides[2], NULL, NULL, NULL, NULL, NULL,
                          NULL, NULL, NULL, NULL));
    PetscCall(VecGetSize(vec, &size));
    MPI_Comm_compare(PetscObjectComm((PetscObject)vec), ranks->comm, &kinship);
  }
  *good = ndim == grid->ndim && size == grid->inner_cells && kinship != MPI_UNEQUAL;
  for (int i = 0; i < grid->ndim && *good; i++) {
    *good = sides[grid->ndim - 1 - i] == grid->inner[i];
  }
  return 0;
}

static rec_status take_vec(const struct ranks *ranks, const char *name, Vec vec,
                           struct route *route) {
  struct grid grid;
  TRY(rec_private.grid_of(ranks->solver, &grid));
  TRY(check_petsc_size(grid.inner_cells, "a Vec of the grid"));
  bool good = vec == route->vec;
  TRY(good || !vec ? REC_OK : QUIETLY(fits(ranks, vec, &grid, &good)));
  if (!vec || !good) {
    return refuse(REC_BAD_INPUT,
                  "the Vec for %s does not fit the solver; pass a global Vec of a DMDA on its "
                  "ranks, with one value in each cell, and x along its last axis",
                  name);
  }
  if (vec != route->vec) {
    route_free(route);
    PetscObjectReference((PetscObject)vec);
    route->vec = vec;
  }
  return REC_OK;
}

static PetscErrorCode build_scatter(struct route *route) {
  DM dm = NULL;
  AO order = NULL;
  IS cells = NULL;
  PetscCall(VecScatterDestroy(&route->scatter));
  PetscCall(VecDestroy(&route->slab));
  PetscCall(VecGetDM(route->vec, &dm));
  PetscCall(DMDAGetAO(dm, &order));
  PetscCall(ISCreateStride(PetscObjectComm((PetscObject)dm), (PetscInt)route->count,
                           (PetscInt)route->first, 1, &cells));
  PetscCall(AOApplicationToPetscIS(order, cells));
  PetscCall(VecCreateSeq(PETSC_COMM_SELF, (PetscInt)route->count, &route->slab));
  PetscCall(VecScatterCreate(route->vec, cells, route->slab, NULL, &route->scatter));
  return ISDestroy(&cells);
}

static PetscErrorCode scatter(const struct route *route, ScatterMode mode) {
  Vec from = mode == SCATTER_FORWARD ? route->vec : route->slab;
  Vec to = mode == SCATTER_FORWARD ? route->slab : route->vec;
  PetscCall(VecScatterBegin(route->scatter, from, to, INSERT_VALUES, mode));
  return VecScatterEnd(route->scatter, from, to, INSERT_VALUES, mode);
}

/* A change of padding moves the slabs. */
static rec_status ready_route(struct ranks *ranks, const struct grid *grid, struct route *route) {
  const int64_t planes = grid->axis[0] < 0 ? 1 : grid->inner[grid->axis[0]];
  const int64_t first = least(grid->first_plane, planes) * (grid->inner_cells / planes);
  const int64_t count =
      least(grid->first_plane + grid->planes, planes) * (grid->inner_cells / planes) - first;
  double has_moved = !route->scatter || first != route->first || count != route->count;
  ranks_reduce(&ranks->communicator, &has_moved, 1, 0);
  route->first = first;
  route->count = count;
  route->ndim = grid->ndim;
  memcpy(route->inner, grid->inner, sizeof route->inner);
  return has_moved > 0 ? agree_over(ranks->comm, QUIETLY(build_scatter(route))) : REC_OK;
}

/* A block's cells are consecutive in C order. */
static PetscErrorCode copy_block(const struct route *route, const int64_t *start,
                                 const int64_t *count, double *read, const double *write) {
  int64_t first = 0;
  size_t bytes = sizeof(double);
  for (int i = 0; i < route->ndim; i++) {
    first = first * route->inner[i] + start[i];
    bytes *= (size_t)count[i];
  }
  double *slab = NULL;
  PetscCall(VecGetArray(route->slab, &slab));
  memcpy(read ? read : slab + first - route->first, read ? slab + first - route->first : write,
         bytes);
  return VecRestoreArray(route->slab, &slab);
}

static rec_status read_block(void *route, const int64_t *start, const int64_t *count,
                             double *values) {
  return QUIETLY(copy_block(route, start, count, values, NULL));
}

static rec_status write_block(void *route, const int64_t *start, const int64_t *count,
                              const double *values) {
  return QUIETLY(copy_block(route, start, count, NULL, values));
}

/* A route holds a slab, and about as much again in indices and buffers; one is kept for the result.
 */
static void count_copies(struct ranks *ranks) {
  ranks->communicator.grid_copies = 4;
  for (int i = 0; i < MOST_VECS; i++) {
    ranks->communicator.grid_copies += ranks->inputs[i].vec ? 3 : 0;
  }
}

enum family { FAMILY_DATA, FAMILY_INITIAL, FAMILY_TRUTH, FAMILY_MASK, FAMILY_NOISE };

/* Of a name that the library has accepted. */
static enum family family_of(const char *name) {
  static const char *const stems[] = {"data", "initial", "truth", "mask"};
  enum family family = FAMILY_DATA;
  while (family < FAMILY_NOISE && strncmp(name, stems[family], strlen(stems[family])) != 0) {
    family++;
  }
  return family;
}

/* As in the library, a name without a number displaces the numbered ones, and stands for number 0
 * unless it is a noise or a mask. */
static struct route *make_room(struct ranks *ranks, const char *name) {
  const enum family family = family_of(name);
  const bool is_common = family == FAMILY_INITIAL || family == FAMILY_TRUTH;
  const int set = is_common ? 0 : rec_private.selected_set(ranks->solver);
  struct route *routes =
      &ranks->inputs[(ptrdiff_t)(set * FAMILIES_OF_A_SET + (int)family) * ROUTES_OF_A_FAMILY];
  const char *bracket = strchr(name, '[');
  if (bracket) {
    return &routes[1 + strtol(bracket + 1, NULL, 10)];
  }
  struct route *own = &routes[family < FAMILY_MASK];
  for (struct route *route = routes; route < routes + ROUTES_OF_A_FAMILY; route++) {
    if (route != own) {
      route_free(route);
    }
  }
  return own;
}

rec_status rec_petsc_set_vec(rec_solver *solver, const char *name, Vec vec) {
  struct ranks *ranks = NULL;
  TRY(ranks_of(solver, &ranks));
  TRY(rec_set_grid(solver, name, NULL, REC_FLOAT64, NULL));
  struct route *route = make_room(ranks, name);
  if (vec) {
    TRY(take_vec(ranks, name, vec, route));
  } else {
    route_free(route);
  }
  count_copies(ranks);
  return vec ? rec_set_reader(solver, name, read_block, route) : REC_OK;
}

rec_status ranks_gather_inputs(struct communicator *self, const struct grid *grid) {
  struct ranks *ranks = (struct ranks *)self;
  for (struct route *route = ranks->inputs; route < ranks->inputs + MOST_VECS; route++) {
    if (route->vec) {
      TRY(ready_route(ranks, grid, route));
      TRY(agree_over(ranks->comm, QUIETLY(scatter(route, SCATTER_FORWARD))));
    }
  }
  return REC_OK;
}

rec_status rec_petsc_get_vec(rec_solver *solver, const char *name, Vec vec) {
  struct ranks *ranks = NULL;
  TRY(ranks_of(solver, &ranks));
  TRY(take_vec(ranks, "the result", vec, &ranks->output));
  TRY(ready_route(ranks, rec_private.grid_of_result(solver), &ranks->output));
  TRY(rec_stream_grid(solver, name, write_block, &ranks->output));
  return agree_over(ranks->comm, QUIETLY(scatter(&ranks->output, SCATTER_REVERSE)));
}
