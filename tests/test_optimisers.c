/* L-BFGS and its line search on plain arrays. */
#include "opt/lbfgs.h"
#include "tests/support.h"

enum { SIZE = 10, HISTORY = 3, COMPARED_STEPS = 25 };

struct vector {
  double x[SIZE];
};

static double dot(const struct vector *a, const struct vector *b) {
  double sum = 0;
  for (int i = 0; i < SIZE; i++) {
    sum += a->x[i] * b->x[i];
  }
  return sum;
}

static struct vector plus(struct vector a, double factor, const struct vector *b) {
  for (int i = 0; i < SIZE; i++) {
    a.x[i] += factor * b->x[i];
  }
  return a;
}

static void dots(__attribute__((unused)) void *context, int left_count, struct vector *const *left,
                 int right_count, struct vector *const *right, double *products) {
  for (int i = 0; i < left_count * right_count; i++) {
    products[i] = dot(left[i / right_count], right[i % right_count]);
  }
}

static void combine(__attribute__((unused)) void *context, struct vector *out, int count,
                    const double *factors, struct vector *const *terms) {
  struct vector sum = {{0}};
  for (int i = 0; i < count; i++) {
    sum = plus(sum, factors[i], terms[i]);
  }
  *out = sum;
}

static double rosenbrock(const struct vector *at, struct vector *gradient) {
  double value = 0;
  *gradient = (struct vector){{0}};
  for (int i = 0; i + 1 < SIZE; i++) {
    const double valley = at->x[i + 1] - at->x[i] * at->x[i];
    value += 100 * valley * valley + (1 - at->x[i]) * (1 - at->x[i]);
    gradient->x[i] -= 400 * at->x[i] * valley + 2 * (1 - at->x[i]);
    gradient->x[i + 1] += 200 * valley;
  }
  return value;
}

struct descent {
  struct lbfgs lbfgs;
  struct vector position, direction, storage[2 * HISTORY + 1];
};

static void set_direction(void *context, const struct vector *direction) {
  ((struct descent *)context)->direction = *direction;
}

static struct line_point along(void *context, double step) {
  const struct descent *descent = context;
  struct vector gradient;
  const double start = rosenbrock(&descent->position, &gradient);
  const struct vector trial = plus(descent->position, step, &descent->direction);
  const double change = rosenbrock(&trial, &gradient) - start;
  return (struct line_point){change, dot(&gradient, &descent->direction)};
}

static void take_step(void *context, __attribute__((unused)) double step, struct vector *gradient) {
  rosenbrock(&((struct descent *)context)->position, gradient);
}

static void start(struct descent *descent) {
  descent->lbfgs =
      (struct lbfgs){.space = {NULL, dots, combine},
                     .objective = {set_direction, take_step, .line = {descent, along, 0.9, 0, 0}},
                     .history = HISTORY,
                     .position = &descent->position,
                     .gradient = &descent->storage[0]};
  for (int i = 0; i < HISTORY; i++) {
    descent->lbfgs.directions[i] = &descent->storage[1 + i];
    descent->lbfgs.changes[i] = &descent->storage[1 + HISTORY + i];
  }
  for (int i = 0; i < SIZE; i++) {
    descent->position.x[i] = i % 2 ? 1 : -1.2;
  }
  take_step(descent, 0, descent->lbfgs.gradient);
  lbfgs_start(&descent->lbfgs);
}

TEST(lbfgs_finds_the_minimum_of_rosenbrock) {
  static struct descent descent;
  start(&descent);
  for (int i = 0; i < 200 && descent.lbfgs.g_g > 1e-20; i++) {
    assert_int_equal(lbfgs_iterate(&descent.lbfgs), STEP_TAKEN);
  }
  for (int i = 0; i < SIZE; i++) {
    assert_near(descent.position.x[i], 1, 1e-9);
  }
}

static struct vector two_loop(struct vector q, const struct vector *s, const struct vector *y,
                              int end) {
  const int first = end > HISTORY ? end - HISTORY : 0;
  double alpha[COMPARED_STEPS];
  for (int i = end - 1; i >= first; i--) {
    alpha[i] = dot(&s[i], &q) / dot(&s[i], &y[i]);
    q = plus(q, -alpha[i], &y[i]);
  }
  const double gamma = dot(&s[end - 1], &y[end - 1]) / dot(&y[end - 1], &y[end - 1]);
  struct vector r = plus((struct vector){{0}}, gamma, &q);
  for (int i = first; i < end; i++) {
    r = plus(r, alpha[i] - dot(&y[i], &r) / dot(&s[i], &y[i]), &s[i]);
  }
  return r;
}

TEST(directions_equal_those_of_the_two_loop_recursion) {
  static struct descent descent;
  start(&descent);
  struct vector s[COMPARED_STEPS];
  struct vector y[COMPARED_STEPS];
  for (int i = 0; i < COMPARED_STEPS; i++) {
    const struct vector position = descent.position;
    const struct vector gradient = *descent.lbfgs.gradient;
    assert_int_equal(lbfgs_iterate(&descent.lbfgs), STEP_TAKEN);
    s[i] = plus(descent.position, -1, &position);
    y[i] = plus(*descent.lbfgs.gradient, -1, &gradient);
    assert_near(descent.lbfgs.slope, dot(&gradient, &descent.direction), 1e-9);
    if (i > 0) {
      const struct vector miss = plus(two_loop(gradient, s, y, i), 1, &descent.direction);
      assert_below(dot(&miss, &miss), 1e-20 * dot(&descent.direction, &descent.direction));
    }
  }
}

/* As if the objective had been tilted. */
TEST(a_changed_gradient_keeps_the_history) {
  static struct descent descent;
  start(&descent);
  struct vector s[HISTORY];
  struct vector y[HISTORY];
  for (int i = 0; i < HISTORY; i++) {
    const struct vector position = descent.position;
    const struct vector gradient = *descent.lbfgs.gradient;
    assert_int_equal(lbfgs_iterate(&descent.lbfgs), STEP_TAKEN);
    s[i] = plus(descent.position, -1, &position);
    y[i] = plus(*descent.lbfgs.gradient, -1, &gradient);
  }
  const struct vector tilted = plus(*descent.lbfgs.gradient, 0.01, &descent.position);
  *descent.lbfgs.gradient = tilted;
  lbfgs_take_up_gradient(&descent.lbfgs);
  assert_int_equal(lbfgs_iterate(&descent.lbfgs), STEP_TAKEN);
  const struct vector miss = plus(two_loop(tilted, s, y, HISTORY), 1, &descent.direction);
  assert_below(dot(&miss, &miss), 1e-20 * dot(&descent.direction, &descent.direction));
}

/* exp(u) - 3 u, for u = scale step: it overflows for a long step. */
static struct line_point exponential(void *context, double step) {
  const double scale = *(const double *)context;
  return (struct line_point){expm1(scale * step) - 3 * scale * step,
                             scale * (exp(scale * step) - 3)};
}

TEST(the_line_search_meets_the_wolfe_conditions_from_any_first_step) {
  for (int decade = -12; decade <= 12; decade++) {
    double scale = pow(10, decade);
    const struct line_search search = {&scale, exponential, 0.01, 0, 0};
    double step = 1;
    assert_int_equal(line_search(&search, &step), STEP_TAKEN);
    assert_below(fabs(exponential(&scale, step).slope), 0.01 * 2 * scale);
    assert_below(exponential(&scale, step).change, -1e-4 * step * 2 * scale);
  }
}

TEST(the_line_search_reports_an_uphill_or_broken_line) {
  double scale = -1;
  double step = 1;
  const struct line_search search = {&scale, exponential, 0.9, 0, 0};
  assert_int_equal(line_search(&search, &step), STEP_NO_DESCENT);
  scale = NAN;
  assert_int_equal(line_search(&search, &step), STEP_NOT_FINITE);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(lbfgs_finds_the_minimum_of_rosenbrock),
      cmocka_unit_test(directions_equal_those_of_the_two_loop_recursion),
      cmocka_unit_test(a_changed_gradient_keeps_the_history),
      cmocka_unit_test(the_line_search_meets_the_wolfe_conditions_from_any_first_step),
      cmocka_unit_test(the_line_search_reports_an_uphill_or_broken_line),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
