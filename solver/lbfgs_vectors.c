#include "solver/lbfgs_vectors.h"

static void take_parts(struct vector *const *stacks, int count, int part, struct vector **parts) {
  for (int i = 0; i < count; i++) {
    parts[i] = part_of(stacks[i], part);
  }
}

static void dots(void *engine, int left_count, struct vector *const *left, int right_count,
                 struct vector *const *right, double *products) {
  _Static_assert(2 * (2 * LBFGS_MOST_HISTORY + 1) <= TEAM_MOST_SUMS, "room for the products");
  _Static_assert(2 * LBFGS_MOST_HISTORY + 3 <= MOST_VECTORS_IN_A_PASS, "room for the vectors");
  for (int part = 0; part < parts_in(right[0]); part++) {
    struct vector *parts[MOST_VECTORS_IN_A_PASS];
    double of_part[TEAM_MOST_SUMS];
    take_parts(left, left_count, part, parts);
    take_parts(right, right_count, part, parts + left_count);
    engine_dots(engine, left_count, parts, right_count, parts + left_count, of_part);
    for (int i = 0; i < left_count * right_count; i++) {
      products[i] = part == 0 ? of_part[i] : products[i] + of_part[i];
    }
  }
}

static void combine(void *engine, struct vector *out, int count, const double *factors,
                    struct vector *const *terms) {
  for (int part = 0; part < parts_in(out); part++) {
    struct vector *parts[MOST_VECTORS_IN_A_PASS];
    take_parts(terms, count, part, parts);
    engine_combine(engine, part_of(out, part), count, factors, parts);
  }
}

void lbfgs_plan(struct lbfgs *lbfgs, struct workspace *workspace, int history) {
  lbfgs_plan_at(lbfgs, workspace, history, workspace_vector(workspace, "solution", VECTOR_MODES));
}

void lbfgs_plan_at(struct lbfgs *lbfgs, struct workspace *workspace, int history,
                   struct vector *position) {
  static const char name[] = "L-BFGS history";
  lbfgs->space = (struct vector_space){&workspace->engine, dots, combine};
  lbfgs->history = history;
  lbfgs->position = position;
  lbfgs->gradient = workspace_vector_like(workspace, name, position);
  for (int i = 0; i < history; i++) {
    lbfgs->directions[i] = workspace_vector_like(workspace, name, position);
    lbfgs->changes[i] = workspace_vector_like(workspace, name, position);
  }
}

enum step_result lbfgs_iterate_unaided(struct lbfgs *lbfgs) {
  const struct objective objective = lbfgs->objective;
  lbfgs->objective.solve = NULL;
  lbfgs_start(lbfgs);
  const enum step_result result = lbfgs_iterate(lbfgs);
  lbfgs->objective.solve = objective.solve;
  return result;
}

bool lbfgs_snapshot_has_history(const struct snapshot *snapshot) {
  return snapshot_has(snapshot, "slots");
}

void lbfgs_snapshot(struct lbfgs *lbfgs, const struct snapshot *snapshot, bool goes_on) {
  snapshot_vector(snapshot, "solution", lbfgs->position);
  if (!goes_on) {
    return;
  }
  const int slots = lbfgs->history;
  SNAPSHOT_NUMBERS(snapshot, "lbfgs", &lbfgs->g_g, &lbfgs->scale, &lbfgs->objective.line.rounding);
  snapshot_vector(snapshot, "gradient", lbfgs->gradient);
  if (!lbfgs_snapshot_has_history(snapshot)) {
    lbfgs_start(lbfgs);
    return;
  }
  snapshot_count(snapshot, "slots", slots, slots);
  lbfgs->pairs = (int)snapshot_count(snapshot, "pairs", lbfgs->pairs, slots);
  lbfgs->next_slot = (int)snapshot_count(snapshot, "next_slot", lbfgs->next_slot, slots - 1);
  snapshot_array(snapshot, "steps", lbfgs->steps, slots);
  snapshot_array(snapshot, "s_g", lbfgs->s_g, slots);
  snapshot_array(snapshot, "y_g", lbfgs->y_g, slots);
  snapshot_array(snapshot, "s_y", (double *)lbfgs->s_y, (int64_t)slots * LBFGS_MOST_HISTORY);
  snapshot_array(snapshot, "y_y", (double *)lbfgs->y_y, (int64_t)slots * LBFGS_MOST_HISTORY);
  for (int age = 1; age <= lbfgs->pairs; age++) {
    const int slot = (lbfgs->next_slot - age + slots) % slots;
    snapshot_numbered_vector(snapshot, "s", slot, lbfgs->directions[slot]);
    snapshot_numbered_vector(snapshot, "y", slot, lbfgs->changes[slot]);
  }
}
