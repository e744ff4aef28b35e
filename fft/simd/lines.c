#include "fft/simd/lines.h"

#include <fftw3.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

/* What FFTW allocates for itself: a fixed part, and twiddle factors and buffers, which for a prime
 * length are several lines each. */
enum { FFTW_FIXED_BYTES = 3 << 19, FFTW_LINES_SHARED = 16, FFTW_LINES_PER_THREAD = 4 };

/* Past this, the bundles of a convolution would take over 4 MiB for each thread. */
enum { LONGEST_CONVOLVED = 1 << 14 };

/* Only FFTW's execute functions are thread-safe. */
static pthread_mutex_t planner = PTHREAD_MUTEX_INITIALIZER;

void lines_lock_planner(void) { pthread_mutex_lock(&planner); }
void lines_unlock_planner(void) { pthread_mutex_unlock(&planner); }

/* A forked child must not inherit the lock from a thread that it lacks. */
__attribute__((constructor)) static void guard_planner_across_forks(void) {
  pthread_atfork(lines_lock_planner, lines_unlock_planner, lines_unlock_planner);
}

static bool is_single(const struct lines *lines) {
  return lines->loops->real_bytes == sizeof(float);
}

/* As few passes as can be, with 4 4 in place of 8 2. False if a factor is too large. */
static bool factorise(struct stages *stages) {
  int64_t left = stages->length;
  while (left % 2 == 0) {
    const int radix = left % 8 == 0 && left % 32 != 16 ? 8 : left % 4 == 0 ? 4 : 2;
    left /= stages->radix[stages->count++] = radix;
  }
  for (int radix = 3; radix <= LARGEST_RADIX; radix += 2) {
    while (left % radix == 0) {
      left /= stages->radix[stages->count++] = radix;
    }
  }
  for (int64_t stage = 0, gap = stages->length; stage < stages->count; stage++) {
    stages->gap[stage] = gap /= stages->radix[stage];
  }
  return left == 1;
}

static int64_t length_for_convolution(int64_t length) {
  int64_t power = 8;
  while (power < 2 * length - 1) {
    power *= 2;
  }
  int64_t eighths = 5;
  while (power / 8 * eighths < 2 * length - 1) {
    eighths++;
  }
  return power / 8 * eighths;
}

void lines_request(struct lines *lines, const struct row_loops *loops, int64_t length, int threads,
                   struct arena *arena) {
  static const char name[] = "transform plans";
  const int64_t size = 2 * loops->real_bytes;
  *lines = (struct lines){loops, length, .stages.length = length};
  arena_request(arena, name, length * (int64_t)sizeof(int32_t), &lines->order);
  if (!factorise(&lines->stages)) {
    lines->route = length <= LONGEST_CONVOLVED ? BY_CONVOLUTION : BY_FFTW;
  }
  if (lines->route == BY_FFTW) {
    const int64_t per_thread = FFTW_LINES_PER_THREAD + loops->bundles->lanes;
    arena_allow(arena, name,
                FFTW_FIXED_BYTES + (FFTW_LINES_SHARED + per_thread * threads) * length * size);
    return;
  }
  if (lines->route == BY_CONVOLUTION) {
    lines->stages = (struct stages){.length = length_for_convolution(length)};
    factorise(&lines->stages);
    arena_request(arena, name, length * size, &lines->chirp);
    arena_request(arena, name, lines->stages.length * size, &lines->chirp_modes);
  }
  arena_request(arena, name, lines->stages.length * size, &lines->stages.twiddles);
}

int64_t lines_spare_bytes(const struct lines *lines) {
  return lines->route == BY_CONVOLUTION ? lines->stages.length * lines->loops->bundles->bundle_bytes
                                        : 0;
}

/* Each stage sends the lowest digit of k that is left to the highest place that is left. */
static void fill_order(const struct lines *lines) {
  const struct stages *stages = &lines->stages;
  for (int64_t k = 0; k < lines->length; k++) {
    int64_t digits = k;
    int64_t place = 0;
    for (int stage = 0; stage < stages->count && lines->route == BY_STAGES; stage++) {
      place = place * stages->radix[stage] + digits % stages->radix[stage];
      digits /= stages->radix[stage];
    }
    ((int32_t *)lines->order)[k] = (int32_t)(place + digits);
  }
}

/* table[j] = exp(-2 pi i turns / whole) */
static void set_phase(const struct lines *lines, void *table, int64_t j, int64_t turns,
                      int64_t whole) {
  const double angle =
      2 * M_PI * (double)(2 * turns > whole ? whole - turns : -turns) / (double)whole;
  lines->loops->from_doubles((double[]){cos(angle), sin(angle)}, 2,
                             (char *)table + 2 * j * lines->loops->real_bytes);
}

/* Bluestein: with c_j = exp(-i pi j^2 / n), X_k = c_k sum of x_j c_j c*_(k - j). The transform of
 * c* is taken in lane 0, and kept in the order in which it comes. */
static void fill_chirp(const struct lines *lines, char *spare) {
  const struct row_loops *loops = lines->loops;
  const int64_t padded = lines->stages.length;
  const int64_t part_bytes = loops->bundles->bundle_bytes / 2;
  memset(spare, 0, (size_t)lines_spare_bytes(lines));
  for (int64_t j = 0; j < lines->length; j++) {
    double chirp[2];
    set_phase(lines, lines->chirp, j, j * j % (2 * lines->length), 2 * lines->length);
    loops->to_doubles((char *)lines->chirp + 2 * j * loops->real_bytes, 2, chirp);
    for (int part = 0; part < 2; part++) {
      const double value = (part ? -chirp[1] : chirp[0]) / (double)padded;
      loops->from_doubles(&value, 1, spare + (2 * j + part) * part_bytes);
      loops->from_doubles(&value, 1, spare + (2 * ((padded - j) % padded) + part) * part_bytes);
    }
  }
  loops->bundles->transform(&lines->stages, spare, true, &(struct run_of_lines){0});
  for (int64_t i = 0; i < 2 * padded; i++) {
    memcpy((char *)lines->chirp_modes + i * loops->real_bytes, spare + i * part_bytes,
           (size_t)loops->real_bytes);
  }
}

/* c is even, so the conjugates of both tables give the backward transform. */
static void convolve(const struct lines *lines, void *values, char *spare, bool backward,
                     const struct run_of_lines *ahead) {
  const struct bundle_loops *loops = lines->loops->bundles;
  const int64_t used = lines->length * loops->bundle_bytes;
  loops->turn(values, lines->chirp, backward, lines->length, spare);
  memset(spare + used, 0, (size_t)(lines_spare_bytes(lines) - used));
  loops->transform(&lines->stages, spare, true, &(struct run_of_lines){0});
  loops->turn(spare, lines->chirp_modes, backward, lines->stages.length, spare);
  loops->transform(&lines->stages, spare, false, ahead);
  loops->turn(spare, lines->chirp, backward, lines->length, values);
}

/* Estimated plans cost no time and are the same in every run. */
static void *plan(const struct lines *lines, void *example, int sign) {
  const int64_t lanes = lines->loops->bundles->lanes;
  const fftw_iodim64 line = {lines->length, lanes, lanes};
  const fftw_iodim64 batch = {lanes, 1, 1};
  if (is_single(lines)) {
    return fftwf_plan_guru64_dft(1, &line, 1, &batch, example, example, sign, FFTW_ESTIMATE);
  }
  return fftw_plan_guru64_dft(1, &line, 1, &batch, example, example, sign, FFTW_ESTIMATE);
}

bool lines_plan(struct lines *lines, void *values, void *spare) {
  fill_order(lines);
  for (int64_t j = 0; j < lines->stages.length && lines->route != BY_FFTW; j++) {
    set_phase(lines, lines->stages.twiddles, j, j, lines->stages.length);
  }
  if (lines->route == BY_CONVOLUTION) {
    fill_chirp(lines, spare);
  }
  if (lines->route != BY_FFTW) {
    return true;
  }
  lines_lock_planner();
  lines->plans[0] = plan(lines, values, FFTW_FORWARD);
  lines->plans[1] = plan(lines, values, FFTW_BACKWARD);
  lines_unlock_planner();
  return lines->plans[0] && lines->plans[1];
}

void lines_transform(const struct lines *lines, void *values, void *spare, bool backward,
                     struct run_of_lines ahead) {
  const struct bundle_loops *loops = lines->loops->bundles;
  if (lines->route == BY_STAGES) {
    loops->transform(&lines->stages, values, backward, &ahead);
    return;
  }
  if (lines->route == BY_CONVOLUTION) {
    convolve(lines, values, spare, backward, &ahead);
    return;
  }
  const struct bundles bundles = lines_bundles(lines, values);
  loops->to_spread(&bundles, values, loops->bundle_bytes);
  if (is_single(lines)) {
    fftwf_execute_dft(lines->plans[backward], values, values);
  } else {
    fftw_execute_dft(lines->plans[backward], values, values);
  }
  loops->from_spread(values, loops->bundle_bytes, &bundles);
}

void lines_destroy(struct lines *lines) {
  for (int i = 0; i < 2; i++) {
    if (lines->plans[i]) {
      lines_lock_planner();
      if (is_single(lines)) {
        fftwf_destroy_plan(lines->plans[i]);
      } else {
        fftw_destroy_plan(lines->plans[i]);
      }
      lines_unlock_planner();
    }
    lines->plans[i] = NULL;
  }
}
