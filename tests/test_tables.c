/* Spectrum tables as they are really saved give the clean table, or a message. */
#include "io/tables/power.h"
#include "tests/sandbox.h"

static const double clean_k[] = {0.01, 0.1, 1, 10, 100};
static const double clean_power[] = {1500.5, 300, 2, 0.25, 0.001};

static rec_status read_power(const char *text, struct power_format format, struct power *power) {
  write_text("pk.txt", text);
  struct table table = {0};
  rec_status status = table_read_text(&table, "pk.txt");
  status = status == REC_OK ? power_from_table(power, &table, "pk.txt", &format) : status;
  table_free(&table);
  return status;
}

static void assert_clean(const char *text, struct power_format format) {
  struct power power = {0};
  assert_ok(read_power(text, format, &power));
  assert_int_equal(power.rows, COUNT_OF(clean_k));
  for (int i = 0; i < power.rows && i < COUNT_OF(clean_k); i++) {
    assert_near(power.k[i], clean_k[i], 1e-13);
    assert_near(power.power[i], clean_power[i], 1e-13);
  }
  power_free(&power);
}

TEST(ordinary_variations_give_the_clean_table) {
  static const char *const texts[] = {
      "0.01 1500.5\n0.1 300\n1 2\n10 0.25\n100 0.001\n",
      "# k, P(k)\n\n  1.0E-02\t1.5005E+03 # peak\n0.1 300\n% half\n1 2\n10 .25\n100 1e-3",
      "\uFEFF0.01,1500.5\r\n0.1,300\r\n1,2\r\n10,0.25\r\n100,0.001\r\n,\r\n",
      "Spectrum at z = 0\rk,P_k\r0.01, 1500.5,\r0.1, 300,\r1, 2,\r10, 0.25,\r100, 0.001,\r",
      "k;P\n0,01;1500,5\n0,1;300\n1;2\n10;0,25\n100;0,001\n",
      "0,01\t1500,5\n0,05\t\n0,1\t300\n1\t2\n10\t0,25\n100\t0,001\n",
      "\"k\",\"P\"\n\"0,01\",\"1500,5\"\n\"0,1\",300\n1,2\n10,\"0,25\"\n100,\"0,001\"\n",
      "1.0D-02 1.5005D+03\n1d-1 3d2\n1 2\n10 0.25\n100 0.001\n",
      "100 0.001\n10 0.25\n1 2\n0.1 300\n0.01 1500.5\n",
      "# k power modes\n0 0 1\n0.01 1500.5 6\nnan nan 0\n0.1 300 8\n1 2 9\n10 .25 9\n100 .001 9\n",
      "0.01,1500.5\n0.05,\n0.1,300\n1,2\n10,0.25\n100,0.001\n",
      "0.01 0.1 1 10 100\n1500.5 300 2 0.25 0.001\n",
      "k,P,note\n0.01,1500.5,peak\n0.1,300,\n1,2,checked\n10,0.25,\n100,0.001,\n",
      "# k P modes\nnan nan 0\n0.01 1500.5 6\n0.1 300 8\n1 2 9\n10 .25 9\n100 .001 9\n",
      "k,P\n0.005,\n0.01,1500.5\n0.1,300\n1,2\n10,0.25\n100,0.001\n",
      "0,01\t1500,5\tlin\n0,1\t300\tlin\n1\t2\tnot, quite\n10\t0,25\tno\n100\t0,001\t\n",
      "0,01;1500,5;a b\n0,1;300;c\n1;2;d\n10;0,25;e\n100;0,001;f\n",
      "Run 3 of 12\n0.01 1500.5\n0.1 300\n1 2\n10 0.25\n100 0.001\n",
  };
  for (int i = 0; i < COUNT_OF(texts); i++) {
    assert_clean(texts[i], (struct power_format){.ndim = 3});
  }
}

TEST(other_columns_may_hold_words) {
  static const char *const texts[] = {
      "run,k,P\na,0.01,1500.5\na,0.1,300\nb,1,2\nb,10,0.25\nb,100,0.001\n# done\n",
      "Run 3 of 12\nlin 0.01 1500.5\nlin 0.1 300\nlin 1 2\nnl 10 0.25\nnl 100 0.001\n\n",
      "a b\t0,01\t1500,5\na\t0,1\t300\nb\t1\t2\nb\t10\t0,25\nc\t100\t0,001\n",
  };
  for (int i = 0; i < COUNT_OF(texts); i++) {
    assert_clean(texts[i], (struct power_format){{2, 3}, .ndim = 3});
  }
}

TEST(columns_and_forms_are_converted) {
  static const char *const forms[] = {"linear", "log10", "delta2", "log10-delta2"};
  for (int variant = 0; variant < 8; variant++) {
    const int form = variant % 4;
    const int ndim = 2 + variant / 4;
    char text[1024] = ",P,k\n";
    for (int i = 0; i < COUNT_OF(clean_k); i++) {
      const double k = clean_k[i];
      const double delta2 =
          clean_power[i] * pow(k, ndim) / (ndim == 3 ? 2 * M_PI * M_PI : 2 * M_PI);
      const double value = form >= 2 ? delta2 : clean_power[i];
      append(text, sizeof text, "%d,%.17g,%.17g\n", i, form % 2 ? log10(value) : value,
             form % 2 ? log10(k) : k);
    }
    assert_clean(text, (struct power_format){{3, 2}, forms[form], .ndim = ndim});
  }
}

TEST(an_ambiguous_or_broken_table_gets_a_message) {
  static const char *const cases[][2] = {
      {"-2 3.1\n-1 2.4\n0 0.3\n", "--power-form"},
      {"# log10(k) log10(P)\n1 3.1\n2 2.4\n", "--power-form"},
      {"k Delta2\n1 3.1\n2 2.4\n", "--power-form"},
      {"P k\n30 1\n20 2\n10 3\n", "'k' in column 2"},
      {"0,0.1,30\n1,0.2,20\n2,0.3,10\n", "row number"},
      {"1 2 3\n30 20 10\n", "either way"},
      {"1,000;2,500\n2,000;1,250\n", "decimals or thousands"},
      {"0.5\t1,500\n0.7\t900\n", "decimals or thousands"},
      {"0.1 3O0\n1 2\n10 1\n", "line 1: '3O0'"},
      {"0.1 300\n\n1 inf\n", "line 3: 'inf'"},
      {"0.1 300\n1 2\n10\n", "line 3: 1 fields"},
      {"0.1 300\n1 2 7\n", "line 2: 3 fields"},
      {"k,P\n~0.1,300\n1,2\n10,1\n", "'~0.1,300'"},
      {"1 2 x 4 5\n9 8 7 6 5\n", "'x' in column 3"},
      {"k P\n", "no row"},
      {"", "no row"},
  };
  for (int i = 0; i < COUNT_OF(cases); i++) {
    struct power power = {0};
    assert_refused(read_power(cases[i][0], (struct power_format){.ndim = 3}, &power), REC_BAD_INPUT,
                   cases[i][1]);
    assert_holds(rec_error(), "pk.txt");
    power_free(&power);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(ordinary_variations_give_the_clean_table),
      cmocka_unit_test(other_columns_may_hold_words),
      cmocka_unit_test(columns_and_forms_are_converted),
      cmocka_unit_test(an_ambiguous_or_broken_table_gets_a_message),
  };
  return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
