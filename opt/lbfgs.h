/* Limited-memory BFGS over abstract vectors. The two-loop recursion runs on a small table of dot
 * products, so an iteration reads its history twice: once for the products, once for the direction.
 */
#ifndef OPT_LBFGS_H
#define OPT_LBFGS_H

#include "opt/line_search.h"

enum { LBFGS_MOST_HISTORY = 50 };

struct vector;

struct vector_space {
  void *context;
  /* products[i * right_count + j] = left[i] . right[j] */
  void (*dots)(void *context, int left_count, struct vector *const *left, int right_count,
               struct vector *const *right, double *products);
  /* out = sum of factors[i] terms[i]; `out` may be among the terms */
  void (*combine)(void *context, struct vector *out, int count, const double *factors,
                  struct vector *const *terms);
};

/* The functions receive line.context. */
struct objective {
  /* Makes line.try_step follow `direction` from the position. */
  void (*set_direction)(void *context, const struct vector *direction);
  /* The position has moved `step` along that line; writes the gradient there. */
  void (*take_step)(void *context, double step, struct vector *gradient);
  struct line_search line;
  /* Applies an approximate inverse Hessian in place; or NULL. It may change with the position. */
  void (*precondition)(void *context, struct vector *vector);
  /* Or, in its place while this is set: writes the gradient over a nearly exact Hessian. That
   * serves for the gradient alone, so the pairs correct its result and not its argument. */
  void (*solve)(void *context, struct vector *out);
};

struct lbfgs {
  /* Set by the caller. The vectors of `gradient` and `changes` trade places as it runs. */
  struct vector_space space;
  struct objective objective;
  int history;
  struct vector *position, *gradient;
  struct vector *spare; /* only to precondition or solve */
  struct vector *directions[LBFGS_MOST_HISTORY], *changes[LBFGS_MOST_HISTORY];

  /* Pair i is s = steps[i] directions[i] and y = changes[i], in a ring. */
  int pairs, next_slot;
  double steps[LBFGS_MOST_HISTORY];
  double s_y[LBFGS_MOST_HISTORY][LBFGS_MOST_HISTORY], y_y[LBFGS_MOST_HISTORY][LBFGS_MOST_HISTORY];
  double s_g[LBFGS_MOST_HISTORY], y_g[LBFGS_MOST_HISTORY], g_g;
  double slope; /* of the line being searched, at its start */
  double scale; /* of the preconditioner, learnt from the steps */
};

/* Forgets the history. `gradient` must hold the gradient at `position`. */
void lbfgs_start(struct lbfgs *lbfgs);

/* Keeps the history, after a small change of the objective has been put into `gradient`. */
void lbfgs_take_up_gradient(struct lbfgs *lbfgs);

enum step_result lbfgs_iterate(struct lbfgs *lbfgs);

#endif
