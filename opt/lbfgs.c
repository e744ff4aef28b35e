#include "opt/lbfgs.h"

#include <math.h>
#include <stdbool.h>

enum { MOST_VECTORS = 2 * LBFGS_MOST_HISTORY + 1 };

/* One odd pair must not throw the preconditioner's scale far off. */
static const double most_rescaling = 10;

void lbfgs_start(struct lbfgs *lbfgs) {
  lbfgs->pairs = 0;
  lbfgs->next_slot = 0;
  lbfgs->scale = 1;
  lbfgs->space.dots(lbfgs->space.context, 1, &lbfgs->gradient, 1, &lbfgs->gradient, &lbfgs->g_g);
}

/* Lists the slots, oldest first, and the vectors as s, y, s, y, ..., g. Returns how many vectors.
 */
static int list_history(const struct lbfgs *lbfgs, int *slots, struct vector **vectors) {
  int count = 0;
  for (int i = 0; i < lbfgs->pairs; i++) {
    slots[i] = (lbfgs->next_slot - lbfgs->pairs + i + lbfgs->history) % lbfgs->history;
    vectors[count++] = lbfgs->directions[slots[i]];
    vectors[count++] = lbfgs->changes[slots[i]];
  }
  vectors[count] = lbfgs->gradient;
  return count + 1;
}

void lbfgs_take_up_gradient(struct lbfgs *lbfgs) {
  int slots[LBFGS_MOST_HISTORY] = {0};
  struct vector *vectors[MOST_VECTORS];
  const int count = list_history(lbfgs, slots, vectors);
  double products[MOST_VECTORS];
  lbfgs->space.dots(lbfgs->space.context, count, vectors, 1, &lbfgs->gradient, products);
  const double *product = products;
  for (int i = 0; i < lbfgs->pairs; i++, product += 2) {
    lbfgs->s_g[slots[i]] = lbfgs->steps[slots[i]] * product[0];
    lbfgs->y_g[slots[i]] = product[1];
  }
  lbfgs->g_g = product[0];
}

/* The first loop: q = g - sum alpha_i y_i. */
static void find_alphas(const struct lbfgs *lbfgs, const int *slots, double *alpha) {
  for (int i = lbfgs->pairs - 1; i >= 0; i--) {
    double s_q = lbfgs->s_g[slots[i]];
    for (int j = i + 1; j < lbfgs->pairs; j++) {
      s_q -= alpha[j] * lbfgs->s_y[slots[i]][slots[j]];
    }
    alpha[i] = s_q / lbfgs->s_y[slots[i]][slots[i]];
  }
}

/* A sum of vectors r, with its products: y_i . r for each pair, and then g . r. */
struct mixture {
  int count;
  struct vector *terms[MOST_VECTORS];
  double factors[MOST_VECTORS];
  double products[LBFGS_MOST_HISTORY + 1];
};

static void mix_in(struct mixture *mixture, double factor, struct vector *term) {
  mixture->terms[mixture->count] = term;
  mixture->factors[mixture->count++] = factor;
}

/* r = -H_0 q. Without a preconditioner H_0 is a number, at first the one for a step of unit length.
 */
static void apply_initial(const struct lbfgs *lbfgs, const int *slots, const double *alpha,
                          struct mixture *r) {
  const int pairs = lbfgs->pairs;
  const int newest = pairs ? slots[pairs - 1] : 0;
  const double plain =
      pairs ? lbfgs->s_y[newest][newest] / lbfgs->y_y[newest][newest] : 1 / sqrt(lbfgs->g_g);
  const double gamma = lbfgs->objective.precondition ? lbfgs->scale : plain;
  r->count = 0;
  r->products[pairs] = -gamma * lbfgs->g_g;
  for (int i = 0; i < pairs; i++) {
    mix_in(r, gamma * alpha[i], lbfgs->changes[slots[i]]);
    r->products[pairs] += gamma * alpha[i] * lbfgs->y_g[slots[i]];
    r->products[i] = -gamma * lbfgs->y_g[slots[i]];
    for (int j = 0; j < pairs; j++) {
      r->products[i] += gamma * alpha[j] * lbfgs->y_y[slots[i]][slots[j]];
    }
  }
  mix_in(r, -gamma, lbfgs->gradient);
  if (lbfgs->objective.precondition) {
    const struct vector_space *space = &lbfgs->space;
    space->combine(space->context, lbfgs->spare, r->count, r->factors, r->terms);
    lbfgs->objective.precondition(lbfgs->objective.line.context, lbfgs->spare);
    space->dots(space->context, r->count, r->terms, 1, &lbfgs->spare, r->products);
    r->count = 0;
    mix_in(r, 1, lbfgs->spare);
  }
}

/* r = -H_0 g. With these alphas, the second loop goes on from there to the minimum along each
 * earlier step in turn. */
static void solve_initial(const struct lbfgs *lbfgs, const int *slots, double *alpha,
                          struct mixture *r) {
  const struct vector_space *space = &lbfgs->space;
  lbfgs->objective.solve(lbfgs->objective.line.context, lbfgs->spare);
  for (int i = 0; i < lbfgs->pairs; i++) {
    r->terms[i] = lbfgs->changes[slots[i]];
    alpha[i] = lbfgs->s_g[slots[i]] / lbfgs->s_y[slots[i]][slots[i]];
  }
  r->terms[lbfgs->pairs] = lbfgs->gradient;
  space->dots(space->context, lbfgs->pairs + 1, r->terms, 1, &lbfgs->spare, r->products);
  for (int i = 0; i <= lbfgs->pairs; i++) {
    r->products[i] = -r->products[i];
  }
  r->count = 0;
  mix_in(r, -1, lbfgs->spare);
}

/* -H g = r - sum (alpha_i - beta_i) s_i */
static void write_direction(struct lbfgs *lbfgs, struct vector *direction) {
  int slots[LBFGS_MOST_HISTORY] = {0};
  struct vector *vectors[MOST_VECTORS];
  list_history(lbfgs, slots, vectors);
  double alpha[LBFGS_MOST_HISTORY] = {0};
  struct mixture r;
  if (lbfgs->objective.solve) {
    solve_initial(lbfgs, slots, alpha, &r);
  } else {
    find_alphas(lbfgs, slots, alpha);
    apply_initial(lbfgs, slots, alpha, &r);
  }

  lbfgs->slope = r.products[lbfgs->pairs];
  double of_s[LBFGS_MOST_HISTORY];
  for (int i = 0; i < lbfgs->pairs; i++) {
    double y_r = r.products[i];
    for (int j = 0; j < i; j++) {
      y_r += of_s[j] * lbfgs->s_y[slots[j]][slots[i]];
    }
    of_s[i] = -alpha[i] - y_r / lbfgs->s_y[slots[i]][slots[i]];
    mix_in(&r, of_s[i] * lbfgs->steps[slots[i]], lbfgs->directions[slots[i]]);
    lbfgs->slope += of_s[i] * lbfgs->s_g[slots[i]];
  }
  lbfgs->space.combine(lbfgs->space.context, direction, r.count, r.factors, r.terms);
}

/* Takes in the pair in `next_slot`, unless its curvature would make H indefinite. */
static void update_products(struct lbfgs *lbfgs) {
  const int newest = lbfgs->next_slot;
  lbfgs->pairs++;
  lbfgs->next_slot = (newest + 1) % lbfgs->history;

  int slots[LBFGS_MOST_HISTORY] = {0};
  struct vector *vectors[MOST_VECTORS];
  const int count = list_history(lbfgs, slots, vectors);
  struct vector *const y_and_g[] = {lbfgs->changes[newest], lbfgs->gradient};
  double products[2 * MOST_VECTORS];
  lbfgs->space.dots(lbfgs->space.context, count, vectors, 2, y_and_g, products);

  const double *product = products;
  for (int i = 0; i < lbfgs->pairs; i++, product += 4) {
    const int slot = slots[i];
    lbfgs->s_y[slot][newest] = lbfgs->steps[slot] * product[0];
    lbfgs->s_g[slot] = lbfgs->steps[slot] * product[1];
    lbfgs->y_y[slot][newest] = lbfgs->y_y[newest][slot] = product[2];
    lbfgs->y_g[slot] = product[3];
  }
  lbfgs->g_g = product[1];
  if (!(lbfgs->s_y[newest][newest] > 0 && lbfgs->y_y[newest][newest] > 0)) {
    lbfgs->pairs--;
    lbfgs->next_slot = newest;
    return;
  }
  /* The step that the pair's curvature would have chosen; the next trial should be 1. */
  const double ideal = -lbfgs->slope * pow(lbfgs->steps[newest], 2) / lbfgs->s_y[newest][newest];
  lbfgs->scale *= fmin(fmax(ideal, 1 / most_rescaling), most_rescaling);
}

/* The direction takes the place of the oldest pair. */
static enum step_result search(struct lbfgs *lbfgs, double *step) {
  struct vector *direction = lbfgs->directions[lbfgs->next_slot];
  write_direction(lbfgs, direction);
  lbfgs->pairs -= lbfgs->pairs == lbfgs->history;
  lbfgs->objective.set_direction(lbfgs->objective.line.context, direction);
  *step = 1;
  return line_search(&lbfgs->objective.line, step);
}

enum step_result lbfgs_iterate(struct lbfgs *lbfgs) {
  if (!(lbfgs->g_g > 0 && isfinite(lbfgs->g_g))) {
    return isfinite(lbfgs->g_g) ? STEP_NO_DESCENT : STEP_NOT_FINITE;
  }
  const int slot = lbfgs->next_slot;
  const int had_history = lbfgs->pairs > 0;
  enum step_result result = search(lbfgs, &lbfgs->steps[slot]);
  if (!has_moved(result) && had_history) {
    lbfgs->pairs = 0;
    result = search(lbfgs, &lbfgs->steps[slot]);
  }
  if (!has_moved(result)) {
    return result;
  }

  const struct vector_space *space = &lbfgs->space;
  space->combine(space->context, lbfgs->position, 2, (const double[]){1, lbfgs->steps[slot]},
                 (struct vector *const[]){lbfgs->position, lbfgs->directions[slot]});
  struct vector *previous = lbfgs->gradient;
  lbfgs->gradient = lbfgs->changes[slot];
  lbfgs->changes[slot] = previous;
  lbfgs->objective.take_step(lbfgs->objective.line.context, lbfgs->steps[slot], lbfgs->gradient);
  space->combine(space->context, previous, 2, (const double[]){1, -1},
                 (struct vector *const[]){lbfgs->gradient, previous});
  update_products(lbfgs);
  return result;
}
