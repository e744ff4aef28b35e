/* The later half of the points look among all, in a k-d tree. Then those are dropped, and the rest
 * are treated alike, so that at least half of a tree is always earlier than whoever looks in it. */
#include "solver/points/neighbours.h"

#include "engine/kernel.h"

#include <float.h>

enum { LEAF_POINTS = 12, MOST_DEPTH = 32, POINTS_WORTH_A_THREAD = 256 };

struct tree_point {
  float along[3];
  int32_t index;
  uint32_t turn; /* its place in the random order */
};

struct tree_split {
  float at;
  int32_t axis;
};

/* Node 1 is the root, and node n has the children 2 n and 2 n + 1, which halve its points. */
struct tree {
  struct tree_point *points;
  struct tree_split *splits;
  int64_t count;
  int depth;
  float side[3];        /* of the periodic box; 0 along an axis of one cell */
  float unique_squares; /* within which no point can be seen twice */
};

static int depth_for(int64_t count) {
  int depth = 0;
  while (count >> depth > LEAF_POINTS) {
    depth++;
  }
  return depth;
}

void neighbour_search_plan(struct neighbour_search *search, struct workspace *workspace,
                           int64_t room) {
  search->workspace = workspace;
  arena_request(&workspace->arena, "preconditioner", room * (int64_t)sizeof *search->points,
                (void **)&search->points);
  arena_request(&workspace->arena, "preconditioner",
                (int64_t)sizeof *search->splits << depth_for(room), (void **)&search->splits);
}

/* Of the node in this place among those of a depth. */
static int64_t first_of_node(const struct tree *tree, int depth, int64_t place) {
  return place * tree->count >> depth;
}

/* ---- Building ---- */

static int widest_axis(const struct tree_point *points, int64_t count) {
  float low[3] = {FLT_MAX, FLT_MAX, FLT_MAX};
  float high[3] = {-FLT_MAX, -FLT_MAX, -FLT_MAX};
  for (int64_t i = 0; i < count; i++) {
    for (int axis = 0; axis < 3; axis++) {
      low[axis] = points[i].along[axis] < low[axis] ? points[i].along[axis] : low[axis];
      high[axis] = points[i].along[axis] > high[axis] ? points[i].along[axis] : high[axis];
    }
  }
  int widest = 0;
  for (int axis = 1; axis < 3; axis++) {
    widest = high[axis] - low[axis] > high[widest] - low[widest] ? axis : widest;
  }
  return widest;
}

/* Hoare's selection: no point before `middle` lies beyond it, and none after it short of it. */
static void select_middle(struct tree_point *points, int64_t count, int64_t middle, int axis) {
  for (int64_t low = 0, high = count - 1; low < high;) {
    const float pivot = points[middle].along[axis];
    int64_t up = low;
    int64_t down = high;
    while (up <= down) {
      while (points[up].along[axis] < pivot) {
        up++;
      }
      while (points[down].along[axis] > pivot) {
        down--;
      }
      if (up <= down) {
        const struct tree_point kept = points[up];
        points[up++] = points[down];
        points[down--] = kept;
      }
    }
    low = down < middle ? up : low;
    high = middle < up ? down : high;
  }
}

/* Splits the nodes at the tree's depth so far. */
static void split_task(const void *context, MAYBE_UNUSED char *scratch, int64_t first, int64_t end,
                       MAYBE_UNUSED double *sums) {
  const struct tree *tree = context;
  for (int64_t place = first; place < end; place++) {
    const int64_t start = first_of_node(tree, tree->depth, place);
    const int64_t count = first_of_node(tree, tree->depth, place + 1) - start;
    const int64_t middle = first_of_node(tree, tree->depth + 1, 2 * place + 1) - start;
    struct tree_point *points = tree->points + start;
    const int axis = widest_axis(points, count);
    select_middle(points, count, middle, axis);
    tree->splits[(INT64_C(1) << tree->depth) + place] =
        (struct tree_split){points[middle].along[axis], axis};
  }
}

static void build_tree(struct tree *tree, const struct team *team) {
  for (tree->depth = 0; tree->depth < depth_for(tree->count); tree->depth++) {
    team_run(team, split_task, tree, INT64_C(1) << tree->depth,
             divide_up(POINTS_WORTH_A_THREAD, tree->count >> tree->depth), NULL, 0);
  }
}

/* ---- Searching ---- */

/* The nearest first. Places that are not yet taken are infinitely far. */
struct nearest {
  int most;
  float squares[MOST_NEIGHBOURS];
  int32_t index[MOST_NEIGHBOURS];
};

/* A little short of half the box, so that rounding cannot let two images pass. */
static const float most_share_of_side = 0.499F;

static bool is_nearest_image(const struct tree *tree, const struct tree_point *point,
                             const struct tree_point *seeker) {
  bool is = true;
  for (int axis = 0; axis < 3; axis++) {
    is &= fabsf(point->along[axis] - seeker->along[axis]) <= most_share_of_side * tree->side[axis];
  }
  return is;
}

/* This and the choice of candidates avoid branches, which could not be predicted. */
static void insert(struct nearest *nearest, float squares, int32_t index) {
  for (int at = nearest->most - 1; at > 0; at--) {
    const float before = nearest->squares[at - 1];
    const float held = nearest->squares[at];
    const int32_t index_before = nearest->index[at - 1];
    const int32_t index_held = nearest->index[at];
    const float lesser = squares < held ? squares : held;
    const int32_t own = squares < held ? index : index_held;
    nearest->squares[at] = before > lesser ? before : lesser;
    nearest->index[at] = squares < before ? index_before : own;
  }
  const int32_t first = nearest->index[0];
  nearest->index[0] = squares < nearest->squares[0] ? index : first;
  nearest->squares[0] = squares < nearest->squares[0] ? squares : nearest->squares[0];
}

static void search_leaf(const struct tree *tree, int64_t place, const struct tree_point *seeker,
                        struct nearest *nearest) {
  enum { FULLEST_LEAF = LEAF_POINTS + 1 }; /* since halves round up as well as down */
  int32_t candidates[FULLEST_LEAF] = {0};
  float squares_of[FULLEST_LEAF] = {0};
  int count = 0;
  const int64_t end = first_of_node(tree, tree->depth, place + 1);
  for (int64_t i = first_of_node(tree, tree->depth, place); i < end; i++) {
    const struct tree_point *point = &tree->points[i];
    float squares = 0;
    for (int axis = 0; axis < 3; axis++) {
      const float apart = point->along[axis] - seeker->along[axis];
      squares += apart * apart;
    }
    candidates[count] = (int32_t)i;
    squares_of[count] = squares;
    count += (squares < nearest->squares[nearest->most - 1]) & (point->turn < seeker->turn);
  }
  for (int i = 0; i < count; i++) {
    const struct tree_point *point = &tree->points[candidates[i]];
    if (squares_of[i] < tree->unique_squares || is_nearest_image(tree, point, seeker)) {
      insert(nearest, squares_of[i], point->index);
    }
  }
}

static void search_tree(const struct tree *tree, const struct tree_point *seeker,
                        struct nearest *nearest) {
  const int64_t first_leaf = INT64_C(1) << tree->depth;
  struct branch {
    int64_t node;
    float squares; /* no point in it is nearer */
  } waiting[MOST_DEPTH] = {{1, 0}};
  for (int count = 1; count > 0;) {
    struct branch branch = waiting[--count];
    if (branch.squares >= nearest->squares[nearest->most - 1]) {
      continue;
    }
    while (branch.node < first_leaf) {
      const struct tree_split split = tree->splits[branch.node];
      const float beyond = seeker->along[split.axis] - split.at;
      const float squares = beyond * beyond > branch.squares ? beyond * beyond : branch.squares;
      branch.node = 2 * branch.node + (beyond >= 0);
      waiting[count++] = (struct branch){branch.node ^ 1, squares};
    }
    search_leaf(tree, branch.node - first_leaf, seeker, nearest);
  }
}

/* The seeker also looks from each of its images beyond the nearer faces of the box. */
static void search_images(const struct tree *tree, const struct tree_point *seeker,
                          struct nearest *nearest) {
  for (int axes = 0; axes < 8; axes++) {
    struct tree_point image = *seeker;
    float squares = 0; /* from the image to the box */
    for (int axis = 0; axis < 3; axis++) {
      const float side = tree->side[axis];
      const float along = seeker->along[axis];
      if (axes >> axis & 1) {
        const float to_face = along < side / 2 ? along : side - along;
        image.along[axis] += along < side / 2 ? side : -side;
        squares += side > 0 ? to_face * to_face : INFINITY;
      }
    }
    if (squares < nearest->squares[nearest->most - 1]) {
      search_tree(tree, &image, nearest);
    }
  }
}

struct search {
  struct tree tree;
  uint32_t first_turn; /* of the points that look */
  int width;
  int32_t *lists;
};

static void search_task(const void *context, MAYBE_UNUSED char *scratch, int64_t first, int64_t end,
                        MAYBE_UNUSED double *sums) {
  const struct search *search = context;
  for (int64_t i = first; i < end; i++) {
    const struct tree_point *seeker = &search->tree.points[i];
    if (seeker->turn < search->first_turn) {
      continue;
    }
    struct nearest nearest = {.most = search->width - 1};
    for (int at = 0; at < nearest.most; at++) {
      nearest.squares[at] = INFINITY;
    }
    search_images(&search->tree, seeker, &nearest);
    int32_t *list = search->lists + (int64_t)seeker->index * search->width;
    for (int at = nearest.most - 1; at >= 0; at--) {
      if (nearest.squares[at] < INFINITY) {
        *list++ = nearest.index[at];
      }
    }
  }
}

/* Each step can be undone, so no two points share a turn. */
static uint32_t turn_of(uint32_t index) {
  index = (index ^ index >> 16) * UINT32_C(0x9e3779b1);
  index = (index ^ index >> 15) * UINT32_C(0x85ebca6b);
  return index ^ index >> 16;
}

/* Lengths are in the longest side of the box, which floats can hold whatever its unit. */
static struct tree gather_observed(const struct neighbour_search *room, const struct point_set *set,
                                   const double *noise) {
  const struct grid *grid = &set->workspace->grid;
  struct tree tree = {room->points, room->splits, .unique_squares = 1};
  double cell[3] = {0};
  for (int axis = 0; axis < 3; axis++) {
    if (grid->n[axis] > 1) {
      tree.side[axis] = (float)(grid->k_min / grid_fundamental(grid, axis));
      tree.unique_squares =
          fminf(tree.unique_squares, powf(most_share_of_side * tree.side[axis], 2));
      cell[axis] = tree.side[axis] / (double)grid->n[axis];
    }
  }
  for (int32_t i = 0; i < set->places.extent.count; i++) {
    if (noise[i] > 0) {
      struct tree_point *point = &tree.points[tree.count++];
      *point = (struct tree_point){.index = i, .turn = turn_of((uint32_t)i)};
      for (int axis = 0; axis < 3; axis++) {
        const struct vector *along = set->places.along[axis];
        point->along[axis] = along ? (float)(cell[axis] * ((const double *)on_host(along))[i]) : 0;
      }
    }
  }
  return tree;
}

void find_neighbours(const struct neighbour_search *room, const struct point_set *set,
                     const double *noise, int width, int32_t *lists) {
  const struct team *team = &room->workspace->engine.team;
  for (int64_t point = 0; point < set->places.extent.count; point++) {
    for (int i = 0; i < width; i++) {
      lists[point * width + i] = (int32_t)point;
    }
  }
  struct search search = {gather_observed(room, set, noise), UINT32_C(1) << 31, width, lists};
  for (struct tree *tree = &search.tree; tree->count > 0; search.first_turn /= 2) {
    build_tree(tree, team);
    team_run(team, search_task, &search, tree->count, POINTS_WORTH_A_THREAD, NULL, 0);
    int64_t earlier = 0;
    for (int64_t i = 0; i < tree->count; i++) {
      if (tree->points[i].turn < search.first_turn) {
        tree->points[earlier++] = tree->points[i];
      }
    }
    tree->count = earlier;
  }
}
