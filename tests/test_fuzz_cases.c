/* Replays the fuzzer's seeds and all that it has found, from tests/fuzz/cases/TARGET/. */
#include "base/text.h"
#include "tests/fuzz/targets.h"
#include "tests/sandbox.h"

#include <glob.h>

TEST(no_case_breaks_a_rule) {
  static const char *const targets[] = {"table", "rows", "npy", "options", "checkpoint"};
  static uint8_t bytes[1 << 16];
  for (int i = 0; i < COUNT_OF(targets); i++) {
    char pattern[4096] = "";
    append(pattern, sizeof pattern, "%s/../fuzz/cases/%s/*", getenv("RELEASED_FILES"), targets[i]);
    glob_t cases = {0};
    assert_int_equal(glob(pattern, 0, NULL, &cases), 0);
    for (size_t j = 0; j < cases.gl_pathc; j++) {
      FILE *file = fopen(cases.gl_pathv[j], "rbe");
      assert_non_null(file);
      const size_t count = fread(bytes, 1, sizeof bytes, file);
      fclose(file);
      fuzz(targets[i], bytes, count);
    }
    globfree(&cases);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(no_case_breaks_a_rule)};
  return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
