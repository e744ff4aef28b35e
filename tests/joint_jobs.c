#include "tests/joint_jobs.h"

#include "base/random.h"
#include "base/text.h"

const struct joint_job joint_jobs[] = {
    [NOISY_SHEAR] = {"20x17", 340, {"--sigma 0.3"}, {"--response shear --pad 4,3"}, "", 67},
    [QUIET_SHEAR] = {"30x28", 840, {"--sigma 0.003"}, {"--response shear"}, "", 359},
    [WIDE_SHEAR] = {"128x130", 16640, {"--sigma 0.1"}, {"--response shear"}, "", 232},
    [E_AND_B] = {"21x18",
                 756,
                 {"--sigma 0.05"},
                 {"--response polarisation --fields 2 --power cross.txt --beam 1"},
                 "",
                 328},
    [BLURRED_VELOCITIES] =
        {"8x7x6", 336, {"--sigma 0.3"}, {"--response velocity --psf psf.h5:cube"}, "", 35},
    [BLURRED_MAP] = {"21x18", 378, {"--sigma 0.05"}, {"--psf psf.h5"}, "", 93},
    [TWO_TRACERS] =
        {"9x8x7", 504, {"--sigma 0.3", "--sigma 0.2"}, {"--bias 2", "--beam 4"}, "", 31},
    [CORRELATED_NOISE] =
        {"16x15", 240, {"--sigma 0.2"}, {"--response gradient --noise-power noise.txt"}, "", 151},
    [COUNTS_AND_MAP] = {"14x15",
                        210,
                        {"--exposure 20", "--sigma 0.3"},
                        {"--model lognormal", "--response shear"},
                        "",
                        175},
    [FITTED_BINS] = {"12x14",
                     336,
                     {"--sigma 0.1", "--sigma 0.2"},
                     {"--fields 2 --power cross.txt --mix 1,0", "--mix 0,1"},
                     "--power auto",
                     4388},
    [STATIONS] =
        {"40x37", 1480, {"--sigma 0.03"}, {"--pad 5,3"}, "--predict at.txt", 28, "axis0,axis1"},
    [RADIAL_VELOCITIES] = {"9x8x7",
                           504,
                           {"--sigma 0.2"},
                           {"--response velocity --observer 9,8,11"},
                           "",
                           169,
                           "axis0,axis1,axis2"},
    [CROWD_AND_CUBE] = {"4x6x7",
                        168,
                        {"--sigma 0.3", "--sigma 0.2"},
                        {"", "--beam 4"},
                        "",
                        53,
                        "axis0,axis1,axis2"},
    [COUNTS_AT_POINTS] = {"14x15", 210, {"--exposure 20"}, {""}, "", 185, "axis0,axis1"},
    [EVOLVED_COUNTS] = {"6x5x7",
                        210,
                        {"--exposure 5"},
                        {"--gravity 2lpt --growth-rate 0.6 --observer 9,8,-3 --pad 1,0,1"},
                        "",
                        353},
    [TWO_EVOLVED_MAPS] = {"12x11",
                          132,
                          {"--sigma 0.5", "--exposure 3"},
                          {"--gravity zeldovich --growth-rate 0.6 --response shear", "--bias 1.5"},
                          "",
                          1309},
};

static void write_tables(void) {
  static const double psf[] = {1, 4, 0, 2, 9, 1, 0, 3, 5, 0, 1, 2};
  write_text("cross.txt", "0.01 1e4 -500 100\n100 1e-4 -5e-6 1e-6\n");
  write_text("noise.txt", "0.01 10\n100 0.001\n");
  remove("psf.h5");
  put_dataset("psf.h5", "psf", (struct shape){2, {3, 4}}, H5T_NATIVE_DOUBLE, H5P_DEFAULT, psf);
  put_dataset("psf.h5", "cube", (struct shape){3, {2, 3, 2}}, H5T_NATIVE_DOUBLE, H5P_DEFAULT, psf);
}

/* They are denser towards the end of the first axis. */
static void write_points(void) {
  FILE *file = fopen("at.txt", "w");
  assert_non_null(file);
  fputs("axis0 axis1 axis2\n", file);
  for (int i = 0; i < 3 * JOB_POINTS; i++) {
    double pair[2];
    random_uniform_pair(0, STREAM_FIELD, i, pair);
    fprintf(file, "%.9g%c", 20 * (i % 3 == 0 ? sqrt(pair[0]) : pair[0]), i % 3 == 2 ? '\n' : ' ');
  }
  assert_int_equal(fclose(file), 0);
}

void simulate_job(const struct joint_job *job) {
  write_tables();
  struct words words = {"simulate --box 20 --output job.h5"};
  append(words.text, sizeof words.text, " --shape %s %s", job->shape,
         strstr(job->model[0], "--power ") ? "" : "--power-law 1,-2");
  if (job->at) {
    write_points();
    append(words.text, sizeof words.text, " --points at.txt --coordinates %s", job->at);
  }
  for (int set = 0; set < 2 && job->noise[set]; set++) {
    append(words.text, sizeof words.text, " %s %s %s %s", set ? "--and" : "", job->noise[set],
           job->model[set],
           set       ? "--holes 0.1"
           : job->at ? ""
                     : "--holes 0.25");
  }
  run_ok(words.text);
}

struct words job_words(const struct joint_job *job, const char *more) {
  struct words words = {"--json --input job.h5 "};
  if (job->at) {
    snprintf(words.text, sizeof words.text,
             "--json --shape %s --box 20 --origin 0 --power-law 1,-2 --output job.rec.h5 --points "
             "job.h5:points --coordinates %s --value value %s ",
             job->shape, job->at, job->noise[0]);
  }
  append(words.text, sizeof words.text, "%s", job->model[0]);
  if (job->model[1]) {
    append(words.text, sizeof words.text, " --and --input job.h5:data_2 %s", job->model[1]);
  }
  append(words.text, sizeof words.text, " %s %s", job->solver, more);
  return words;
}

struct words at_least_budget(const struct joint_job *job, const char *more) {
  struct words words = job_words(job, more);
  append(words.text, sizeof words.text, " --backend cuda --output gpu.h5");
  struct words plan = {"plan "};
  append(plan.text, sizeof plan.text, "%s", words.text);
  append(words.text, sizeof words.text, " --max-device-memory %.0f",
         json_number(run_ok(plan.text).out, "least_device_bytes"));
  return words;
}

double difference(const char *name, const char *a, const char *b, int64_t numbers) {
  double *first = get_dataset(a, name, numbers);
  double *second = get_dataset(b, name, numbers);
  const double error = relative_error(first, second, numbers);
  free(first);
  free(second);
  return error;
}
