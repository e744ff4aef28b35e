/* A fault in a preconditioner or a step's length leaves the answer right, and shows only in the
 * work. That is counted in transforms, which no clock or thread changes. */
#include "base/text.h"
#include "tests/sandbox.h"

static const struct {
  const char *data, *model, *solver;
  double transforms; /* as measured */
} runs[] = {
    {"--sigma 0.05", "", "", 50},
    {"--sigma 0.05", "--beam 2", "", 99},
    {"--sigma 0.3", "", "--method lbfgs", 83},
    {"--sigma 0.3", "", "--power auto", 10408},
    {"--sigma 0.3", "", "--fit bias,noise", 16809},
    {"--exposure 30", "--bias 3", "", 201},
    {"--exposure 3000", "--bias 0.3", "", 119},
    {"--exposure 30", "", "--method lbfgs", 93},
    {"--exposure 30", "--beam 2", "", 277},
    {"--sigma 0.3", "--model lognormal", "", 113},
    {"--sigma 0.3 --power-law 4,-2", "--model lognormal", "", 2765},
    {"--sigma 0.1 --power-law 4,-2", "--model lognormal", "", 743},
    {"--exposure 3000", "", "--mean free", 167},
    {"--exposure 3000", "", "--initial a.h5:truth", 131},
    {"--sigma 2 --power-law 0.1,-2", "--model 21cm --param z=7", "", 926},
};

/* The margin is for another compiler's rounding. */
TEST(no_method_needs_more_transforms_than_it_did) {
  for (int i = 0; i < COUNT_OF(runs); i++) {
    char words[256] = "";
    append(words, sizeof words,
           "simulate --shape 64x60 --box 64 --power-law 0.5,-2 --holes 0.3 --output a.h5 %s %s",
           runs[i].data, runs[i].model);
    run_ok(words);
    words[0] = '\0';
    append(words, sizeof words, "--input a.h5 --json %s %s", runs[i].model, runs[i].solver);
    const double transforms = json_number(run_ok(words).out, "ffts");
    print_message("%s: %.0f transforms\n", words, transforms);
    assert_below(transforms, 1.15 * runs[i].transforms);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(no_method_needs_more_transforms_than_it_did)};
  return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
