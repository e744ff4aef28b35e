#include "fft/simd/line_plan.h"

#include <math.h>
#include <string.h>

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

/* The least that will do among 5, 6, 7 and 8 times a power of two. */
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

void line_plan_request(struct line_plan *plan, enum precision precision,
                       enum instructions instructions, int64_t length, struct arena *arena) {
  static const char name[] = "transform plans";
  const int64_t size = 2 * real_bytes_of(precision);
  *plan = (struct line_plan){row_loops_for(precision, instructions),
                             bundle_loops_for(precision, instructions), length,
                             .stages.length = length};
  arena_request(arena, name, length * (int64_t)sizeof(int32_t), &plan->order);
  plan->convolves = !factorise(&plan->stages);
  if (plan->convolves) {
    plan->stages = (struct stages){.length = length_for_convolution(length)};
    factorise(&plan->stages);
    arena_request(arena, name, length * size, &plan->chirp);
    arena_request(arena, name, plan->stages.length * size, &plan->chirp_modes);
  }
  arena_request(arena, name, plan->stages.length * size, &plan->stages.twiddles);
}

int64_t line_plan_spare_bytes(const struct line_plan *plan) {
  return plan->convolves ? plan->stages.length * plan->loops->bundle_bytes : 0;
}

/* Each stage sends the lowest digit of k that is left to the highest place that is left. */
static void fill_order(const struct line_plan *plan) {
  const struct stages *stages = &plan->stages;
  for (int64_t k = 0; k < plan->length; k++) {
    int64_t digits = k;
    int64_t place = 0;
    for (int stage = 0; stage < stages->count && !plan->convolves; stage++) {
      place = place * stages->radix[stage] + digits % stages->radix[stage];
      digits /= stages->radix[stage];
    }
    ((int32_t *)plan->order)[k] = (int32_t)(place + digits);
  }
}

/* table[j] = exp(-2 pi i power / period) */
static void set_phase(const struct line_plan *plan, void *table, int64_t j, int64_t power,
                      int64_t period) {
  const double angle =
      2 * M_PI * (double)(2 * power > period ? period - power : -power) / (double)period;
  plan->numbers->from_doubles((double[]){cos(angle), sin(angle)}, 2,
                              (char *)table + 2 * j * plan->numbers->real_bytes);
}

/* Bluestein: with c_j = exp(-i pi j^2 / n), X_k = c_k sum of x_j c_j c*_(k - j). The transform of
 * c* is taken in lane 0, and kept in the order in which it comes. */
static void fill_chirp(const struct line_plan *plan, char *spare) {
  const struct row_loops *numbers = plan->numbers;
  const int64_t padded = plan->stages.length;
  const int64_t part_bytes = plan->loops->bundle_bytes / 2;
  memset(spare, 0, (size_t)line_plan_spare_bytes(plan));
  for (int64_t j = 0; j < plan->length; j++) {
    double chirp[2];
    set_phase(plan, plan->chirp, j, j * j % (2 * plan->length), 2 * plan->length);
    numbers->to_doubles((char *)plan->chirp + 2 * j * numbers->real_bytes, 2, chirp);
    for (int part = 0; part < 2; part++) {
      const double value = (part ? -chirp[1] : chirp[0]) / (double)padded;
      numbers->from_doubles(&value, 1, spare + (2 * j + part) * part_bytes);
      numbers->from_doubles(&value, 1, spare + (2 * ((padded - j) % padded) + part) * part_bytes);
    }
  }
  plan->loops->transform(&plan->stages, spare, true, &(struct run_of_lines){0});
  for (int64_t i = 0; i < 2 * padded; i++) {
    memcpy((char *)plan->chirp_modes + i * numbers->real_bytes, spare + i * part_bytes,
           (size_t)numbers->real_bytes);
  }
}

/* c is even, so the conjugates of both tables give the backward transform. */
static void convolve(const struct line_plan *plan, void *values, char *spare, bool backward,
                     const struct run_of_lines *ahead) {
  const struct bundle_loops *loops = plan->loops;
  const int64_t used = plan->length * loops->bundle_bytes;
  loops->twiddle(values, plan->chirp, backward, plan->length, spare);
  memset(spare + used, 0, (size_t)(line_plan_spare_bytes(plan) - used));
  loops->transform(&plan->stages, spare, true, &(struct run_of_lines){0});
  loops->twiddle(spare, plan->chirp_modes, backward, plan->stages.length, spare);
  loops->transform(&plan->stages, spare, false, ahead);
  loops->twiddle(spare, plan->chirp, backward, plan->length, values);
}

void line_plan_fill(struct line_plan *plan, void *spare) {
  fill_order(plan);
  for (int64_t j = 0; j < plan->stages.length; j++) {
    set_phase(plan, plan->stages.twiddles, j, j, plan->stages.length);
  }
  if (plan->convolves) {
    fill_chirp(plan, spare);
  }
}

void line_plan_run(const struct line_plan *plan, void *values, void *spare, bool backward,
                   struct run_of_lines ahead) {
  if (plan->convolves) {
    convolve(plan, values, spare, backward, &ahead);
  } else {
    plan->loops->transform(&plan->stages, values, backward, &ahead);
  }
}
