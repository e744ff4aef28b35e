/* The kernels' exp, log, cos and sin against the C library's. It is built once for each precision.
 */
#include "base/real_math.h"
#include "tests/support.h"

#include <float.h>

static const double epsilon = sizeof(real) == sizeof(float) ? FLT_EPSILON : DBL_EPSILON;
static const double widest = sizeof(real) == sizeof(float) ? 87 : 700;

TEST(exp_matches_the_c_library) {
  for (int i = 0; i < 100000; i++) {
    const real x = (real)(next_random() * (i % 2 ? widest : 2));
    assert_near(real_exp(x), exp((double)x), 2 * epsilon);
  }
  assert_true(isinf(real_exp((real)(widest * 1.014))) && isinf(real_exp(INFINITY)));
  assert_true(real_exp((real)-1e30) == 0 && real_exp(0) == 1 && isnan(real_exp(NAN)));
}

TEST(log_matches_the_c_library) {
  static const double ranges[] = {1e-3, 2, 87, 700};
  for (int i = 0; i < 200000; i++) {
    const real x = (real)exp(next_random() * fmin(ranges[i % COUNT_OF(ranges)], widest));
    assert_below(fabs(real_log(x) - log((double)x)), 3 * epsilon * fabs(log((double)x)));
  }
  assert_true(isnan(real_log(0)) && isnan(real_log(-1)) && isnan(real_log(INFINITY)));
}

TEST(a_turn_matches_the_c_library) {
  for (int i = 0; i < 100000; i++) {
    const real turns = i <= 8 ? (real)i / 8 : (real)fabs(next_random());
    const long double angle = 2 * M_PIl * turns;
    assert_below(fabs(real_turn(turns).cosine - (double)cosl(angle)), 2 * epsilon);
    assert_below(fabs(real_turn(turns).sine - (double)sinl(angle)), 2 * epsilon);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(exp_matches_the_c_library),
                                     cmocka_unit_test(log_matches_the_c_library),
                                     cmocka_unit_test(a_turn_matches_the_c_library)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
