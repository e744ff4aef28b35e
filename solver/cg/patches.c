#include "solver/cg/patches.h"

#include "opt/packed_cholesky.h"

#include <string.h>

/* A cell with this many times the least noise counts as part of a hole. */
static const double nearly_unobserved = 100;

/* Past this many cells a tile's factor leaves the caches. One narrower than 4 gains nothing. */
enum { MOST_TILE_CELLS = 1024 };
static const int64_t sides[] = {32, 28, 24, 20, 16, 12, 10, 8, 6, 4};

/* Measured: the multiplications, in building and in applying, that take as long as one transform
 * does for a cell. Applying them may take as long as the last number of transforms. */
static const double building_rate = 20;
static const double applying_rate = 12;
static const double most_transforms_to_apply = 24;

/* Of the diagonal: it covers the rounding of the kernel. */
static const double ridge = 1e-13;

/* The usual room serves a hole in a map of 256 cells a side. The ample one is for a problem that
 * has proved hard. Neither is of use past the first size. */
enum { MOST_ROOM_FOR_A_CELL = 1024, USUAL_ROOM = 8 << 20 };
enum { AMPLE_ROOM_FOR_A_CELL = 64, LEAST_AMPLE_ROOM = 64 << 20 };

struct patch {
  int64_t count;
  int64_t *cells;
  double *values;
  const float *factor; /* NULL if it could not be had */
};

void patches_plan(struct patches *patches, struct workspace *workspace) {
  const struct engine_settings *settings = &workspace->engine.settings;
  const int64_t cells = workspace->grid.own_cells;
  *patches = (struct patches){.workspace = workspace};
  if (!settings->gpu && settings->precision == PRECISION_DOUBLE) {
    const int64_t ample = greatest(AMPLE_ROOM_FOR_A_CELL * cells, LEAST_AMPLE_ROOM);
    patches->room_bytes =
        least(MOST_ROOM_FOR_A_CELL * cells, settings->has_ample_room ? ample : USUAL_ROOM);
    arena_request(&workspace->arena, "patches", patches->room_bytes, &patches->room);
  }
}

static const struct packed_cholesky *dense_loops(const struct patches *own) {
  return packed_cholesky_for(PRECISION_DOUBLE, own->workspace->engine.settings.instructions);
}

/* ---- Finding them ---- */

/* Two cells are as far apart in the table of the kernel as their offsets are. */
struct members {
  int64_t count;
  bool is_blank; /* the whole tile is unobserved, so it has the same factor as any other such */
  int64_t cell[MOST_TILE_CELLS];
  int32_t offset[MOST_TILE_CELLS];
};

static int64_t table_offset(const struct tiling *tiling, const int64_t *place) {
  return (place[0] * (2 * tiling->side[1] - 1) + place[1]) * (2 * tiling->side[2] - 1) + place[2];
}

static void find_members(const struct patch_problem *problem, const struct tiling *tiling,
                         int64_t tile, struct members *members) {
  const double *noise = problem->noise->values;
  const int64_t *side = tiling->side;
  int64_t unobserved = 0;
  members->count = 0;
  for (int64_t i = 0; i < tile_volume(tiling); i++) {
    const int64_t place[] = {i / side[2] / side[1], i / side[2] % side[1], i % side[2]};
    const int64_t cell = tile_cell(tiling, tile, place);
    if (cell >= 0 && (noise[cell] == 0 || noise[cell] > nearly_unobserved * problem->least_noise)) {
      unobserved += noise[cell] == 0;
      members->cell[members->count] = cell;
      members->offset[members->count++] = (int32_t)table_offset(tiling, place);
    }
  }
  members->is_blank = unobserved == tile_volume(tiling);
}

static int64_t factor_bytes(int64_t count) {
  return round_up(triangle(count) * (int64_t)sizeof(float), sizeof(double));
}

struct census {
  int64_t patches, largest, bytes;
  double building, applying; /* multiplications */
};

static struct census take_census(const struct grid *grid, const struct patch_problem *problem,
                                 int64_t side) {
  struct census census = {0};
  struct members members;
  bool has_blank = false;
  for (int number = 0; number < count_tilings(grid); number++) {
    const struct tiling tiling = tiling_of(grid, side, number);
    for (int64_t tile = 0; tile < tiles_in(&tiling); tile++) {
      find_members(problem, &tiling, tile, &members);
      const int64_t count = members.count;
      const bool is_new = !(members.is_blank && has_blank);
      has_blank |= members.is_blank;
      census.patches += count > 0;
      census.largest = greatest(census.largest, count);
      census.bytes +=
          count * (int64_t)(sizeof(int64_t) + sizeof(double)) + is_new * factor_bytes(count);
      census.building += is_new * pow((double)count, 3) / 6;
      census.applying += pow((double)count, 2);
    }
  }
  census.bytes += census.patches * (int64_t)sizeof(struct patch) +
                  triangle(census.largest) * (int64_t)sizeof(double);
  return census;
}

static bool is_small_enough(const struct grid *grid, int64_t side) {
  const struct tiling tiling = tiling_of(grid, side, 0);
  return tile_volume(&tiling) <= MOST_TILE_CELLS;
}

/* The ranks agree on the side, by the one with the most to do. */
int64_t patches_choose_side(const struct patches *patches, const struct patch_problem *problem,
                            double transforms) {
  struct workspace *workspace = patches->workspace;
  const struct grid *grid = &workspace->grid;
  const double cells = fmax((double)grid->own_cells, 1);
  for (int i = 0; i < COUNT_OF(sides) && patches->room; i++) {
    if (is_small_enough(grid, sides[i])) {
      const struct census census = take_census(grid, problem, sides[i]);
      double is_too_large = census.bytes > patches->room_bytes ||
                            census.building > transforms * building_rate * cells ||
                            census.applying > most_transforms_to_apply * applying_rate * cells;
      engine_reduce(&workspace->engine, &is_too_large, 1, 0);
      if (is_too_large == 0) {
        return sides[i];
      }
    }
  }
  return 0;
}

/* ---- Building them ---- */

/* For each step from one cell of a tile to another. Returns the entry for no step. */
static const double *tabulate_kernel(struct workspace *workspace, const struct tiling *tiling,
                                     const struct vector *kernel) {
  _Static_assert(8 * MOST_TILE_CELLS <= REC_BLOCK_CELLS, "a block holds the table");
  const struct grid *grid = &workspace->grid;
  const int64_t *side = tiling->side;
  const int64_t width[] = {2 * side[0] - 1, 2 * side[1] - 1, 2 * side[2] - 1};
  const int64_t entries = width[0] * width[1] * width[2];
  double *table = workspace->blocks[0];
  for (int64_t i = 0; i < entries; i++) {
    const int64_t place[] = {i / width[2] / width[1], i / width[2] % width[1], i % width[2]};
    int64_t cell = 0;
    for (int axis = 0; axis < 3; axis++) {
      cell = cell * grid->n[axis] + (place[axis] + 1 - side[axis] + grid->n[axis]) % grid->n[axis];
    }
    cell -= grid->first_cell;
    table[i] = cell >= 0 && cell < grid->own_cells ? ((const double *)kernel->values)[cell] : 0;
  }
  engine_reduce(&workspace->engine, table, (int)entries, (int)entries);
  return table + entries / 2;
}

struct builder {
  const struct patches *patches;
  const struct patch_problem *problem;
  const double *kernel;
  double *matrix;
  char *unused; /* of the room */
  const float *blank_factor;
};

static void *take_room(struct builder *builder, int64_t bytes) {
  builder->unused += bytes;
  return builder->unused - bytes;
}

static const float *factorise(struct builder *builder, const struct members *members) {
  const double *noise = builder->problem->noise->values;
  double *entry = builder->matrix;
  for (int64_t i = 0; i < members->count; i++) {
    for (int64_t j = 0; j < i; j++) {
      *entry++ = builder->kernel[members->offset[i] - members->offset[j]];
    }
    const double own_noise = noise[members->cell[i]];
    *entry++ = (1 + ridge) * builder->kernel[0] +
               (own_noise > 0 ? 1 / (own_noise - builder->problem->least_noise) : 0);
  }
  float *factor = take_room(builder, factor_bytes(members->count));
  return dense_loops(builder->patches)->factorise(builder->matrix, members->count, factor) ? factor
                                                                                           : NULL;
}

static struct patch make_patch(struct builder *builder, const struct members *members,
                               bool is_first_blank) {
  struct patch patch = {.count = members->count};
  patch.cells = take_room(builder, patch.count * (int64_t)sizeof(int64_t));
  patch.values = take_room(builder, patch.count * (int64_t)sizeof(double));
  memcpy(patch.cells, members->cell, (size_t)patch.count * sizeof(int64_t));
  if (is_first_blank) {
    builder->blank_factor = factorise(builder, members);
  }
  patch.factor = members->is_blank ? builder->blank_factor : factorise(builder, members);
  return patch;
}

static void make_patches(struct patches *own, struct builder *builder) {
  const struct grid *grid = &own->workspace->grid;
  struct members members;
  bool has_blank = false;
  int64_t count = 0;
  for (int number = 0; number < own->tilings; number++) {
    const struct tiling tiling = tiling_of(grid, own->side, number);
    for (int64_t tile = 0; tile < tiles_in(&tiling); tile++) {
      find_members(builder->problem, &tiling, tile, &members);
      if (members.count > 0) {
        own->list[count++] = make_patch(builder, &members, members.is_blank && !has_blank);
      }
      has_blank |= members.is_blank;
    }
    own->first[number + 1] = count;
  }
}

void patches_build(struct patches *patches, const struct patch_problem *problem, int64_t side,
                   const struct vector *kernel) {
  struct workspace *workspace = patches->workspace;
  const struct grid *grid = &workspace->grid;
  *patches = (struct patches){workspace, patches->room, .room_bytes = patches->room_bytes};
  if (side == 0 || !patches->room || !is_small_enough(grid, side)) {
    return;
  }
  const struct census census = take_census(grid, problem, side);
  double worst[] = {census.bytes > patches->room_bytes,
                    census.applying / applying_rate / fmax((double)grid->own_cells, 1)};
  engine_reduce(&workspace->engine, worst, COUNT_OF(worst), 0);
  if (worst[0] > 0 || worst[1] == 0) {
    return;
  }
  const struct tiling tiling = tiling_of(grid, side, 0);
  struct builder builder = {patches, problem, tabulate_kernel(workspace, &tiling, kernel),
                            .unused = patches->room};
  patches->side = side;
  patches->transforms = worst[1];
  patches->tilings = count_tilings(grid);
  patches->list = take_room(&builder, census.patches * (int64_t)sizeof(struct patch));
  builder.matrix = take_room(&builder, triangle(census.largest) * (int64_t)sizeof(double));
  make_patches(patches, &builder);
}

/* ---- Applying them ---- */

struct application {
  const struct packed_cholesky *loops;
  const struct patch *list;
  double *vector;
};

static void lower_task(const void *context, __attribute__((unused)) char *scratch, int64_t first,
                       int64_t end, double *sums) {
  const struct application *of = context;
  for (const struct patch *patch = of->list + first; patch < of->list + end; patch++) {
    for (int64_t i = 0; i < patch->count; i++) {
      patch->values[i] = of->vector[patch->cells[i]];
    }
    sums[0] +=
        patch->factor ? of->loops->solve_lower(patch->factor, patch->count, patch->values) : 0;
  }
}

static void upper_task(const void *context, __attribute__((unused)) char *scratch, int64_t first,
                       int64_t end, __attribute__((unused)) double *sums) {
  const struct application *of = context;
  for (const struct patch *patch = of->list + first; patch < of->list + end; patch++) {
    if (patch->factor) {
      of->loops->solve_upper(patch->factor, patch->count, patch->values);
      for (int64_t i = 0; i < patch->count; i++) {
        of->vector[patch->cells[i]] += patch->values[i];
      }
    }
  }
}

double patches_begin(const struct patches *patches, const struct vector *residual) {
  struct engine *engine = &patches->workspace->engine;
  double r_z = 0;
  if (patches->side > 0) {
    team_run(&engine->team, lower_task,
             &(struct application){dense_loops(patches), patches->list, residual->values},
             patches->first[patches->tilings], 1, &r_z, 1);
    engine_reduce(engine, &r_z, 1, 1);
  }
  return r_z;
}

/* The patches of one tiling share no cell, so threads can take them together. */
void patches_finish(const struct patches *patches, const struct vector *direction) {
  for (int number = 0; number < patches->tilings; number++) {
    const int64_t *first = &patches->first[number];
    team_run(
        &patches->workspace->engine.team, upper_task,
        &(struct application){dense_loops(patches), patches->list + first[0], direction->values},
        first[1] - first[0], 1, NULL, 0);
  }
}
