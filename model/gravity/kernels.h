/* The modes and cells of model/gravity/. Lengths are in units of the shortest side of a cell. */
#ifndef MODEL_GRAVITY_KERNELS_H
#define MODEL_GRAVITY_KERNELS_H

#include "engine/wave_kernel.h"

/* Along the grid's n[3]. */
struct triple {
  real first, second, third;
};

/* ---- Multipliers of the potential ---- */

#define FUNDAMENTAL SCALAR_STRUCT(struct triple fundamental)

INLINE real dot_of_triples(struct triple a, struct triple b) {
  return a.first * b.first + a.second * b.second + a.third * b.third;
}

INLINE struct triple product_of_triples(struct triple a, struct triple b) {
  return (struct triple){a.first * b.first, a.second * b.second, a.third * b.third};
}

INLINE struct triple squares_of_wave(struct triple fundamental, struct wave wave) {
  const struct triple k = product_of_triples(
      fundamental, (struct triple){wave.first.even, wave.second.even, wave.third.even});
  return product_of_triples(k, k);
}

INLINE struct triple odd_wave(struct triple fundamental, struct wave wave) {
  return product_of_triples(fundamental,
                            (struct triple){wave.first.odd, wave.second.odd, wave.third.odd});
}

/* Every numerator is 0 at k = 0, where the guard keeps the quotient so. */
INLINE real over_k_squared(real numerator, struct triple squares) {
  return numerator / (squares.first + squares.second + squares.third + (real)1e-36);
}

/* axis . k / k^2 */
INLINE real flow_factor(struct triple fundamental, struct triple axis, struct wave wave) {
  return over_k_squared(dot_of_triples(axis, odd_wave(fundamental, wave)),
                        squares_of_wave(fundamental, wave));
}

/* The weights of k_a k_b / k^2: for a = b, and for the two axes other than each. */
struct tide {
  struct triple diagonal, cross;
};

INLINE real tide_factor(struct triple fundamental, struct tide tide, struct wave wave) {
  const struct triple squares = squares_of_wave(fundamental, wave);
  const struct triple k = odd_wave(fundamental, wave);
  const struct triple crosses = {k.second * k.third, k.first * k.third, k.first * k.second};
  return over_k_squared(
      dot_of_triples(tide.diagonal, squares) + dot_of_triples(tide.cross, crosses), squares);
}

#define FLOW FUNDAMENTAL, SCALAR_STRUCT(struct triple axis), SCALARS(of_first, of_second)

/* (i axis . k / k^2) (of_first first + of_second second) */
WAVE_KERNEL(make_flow, READS(first, second), FLOW) {
  const struct amplitude source = sum_of(scaled_by(arg->of_first, amplitude_at(arg->first, i)),
                                         scaled_by(arg->of_second, amplitude_at(arg->second, i)));
  return scaled_by(flow_factor(arg->fundamental, arg->axis, wave), times_i(source));
}

/* Adds the adjoint of that. The two vectors may be one, if `of_second` is 0. */
WAVE_KERNEL(pull_flow, UPDATES(first, second), FLOW) {
  const struct amplitude pulled =
      scaled_by(-flow_factor(arg->fundamental, arg->axis, wave), times_i(value));
  const struct amplitude first = amplitude_at(arg->first, i);
  const struct amplitude second = amplitude_at(arg->second, i);
  set_amplitude(arg->second, i, sum_of(second, scaled_by(arg->of_second, pulled)));
  set_amplitude(arg->first, i, sum_of(first, scaled_by(arg->of_first, pulled)));
  return value;
}

WAVE_KERNEL(make_tide, READS(source), FUNDAMENTAL, SCALAR_STRUCT(struct tide tide)) {
  return scaled_by(tide_factor(arg->fundamental, arg->tide, wave), amplitude_at(arg->source, i));
}

/* Adds the adjoint of that, and passes the total on. */
WAVE_KERNEL(pull_tide, UPDATES(total), FUNDAMENTAL, SCALAR_STRUCT(struct tide tide)) {
  const struct amplitude total =
      sum_of(amplitude_at(arg->total, i),
             scaled_by(tide_factor(arg->fundamental, arg->tide, wave), value));
  set_amplitude(arg->total, i, total);
  return total;
}

/* ---- The source of the second order ---- */

#define FIELD_AT_STEP (arg->origin[i] + arg->step * arg->direction[i])

/* Passes on s = origin + step direction. */
CELL_KERNEL(load_field, READS(origin, direction), SCALARS(step)) { return FIELD_AT_STEP; }

/* The same, and sets source = share s^2. */
CELL_KERNEL(begin_source, READS(origin, direction), WRITES(source), SCALARS(step, share)) {
  const real s = FIELD_AT_STEP;
  arg->source[i] = arg->share * s * s;
  return s;
}

CELL_KERNEL(subtract_square, UPDATES(source)) { return arg->source[i] -= value * value; }

/* total = keep total + factor cells value, where the total may hold anything if `keep` is 0. It is
 * passed on. */
CELL_KERNEL(add_weighted, READS(cells), UPDATES(total), SCALARS(keep, factor)) {
  const real earlier = arg->total[i];
  return arg->total[i] = (arg->keep > 0 ? earlier : 0) + arg->factor * arg->cells[i] * value;
}

CELL_KERNEL(weigh_value, READS(cells), SCALARS(factor)) {
  return arg->factor * arg->cells[i] * value;
}

CELL_KERNEL(load_product, READS(first, second)) { return arg->first[i] * arg->second[i]; }

/* target = value + factor s cells */
CELL_KERNEL(add_to_value, READS(origin, direction, cells), WRITES(target), SCALARS(step, factor)) {
  arg->target[i] = value + arg->factor * FIELD_AT_STEP * arg->cells[i];
  return 0;
}

/* ---- Redshift space about an observer ----
 *
 * A particle at r from the observer, with the velocity v, moves by (r . v) r / r^2. Each triple of
 * vectors that has no middle one names the first twice, and `counted` is then 0 for it. */

#define SIGHT SCALAR_STRUCT(struct triple counted, cell_size), SCALARS(across_squared)

INLINE struct triple triple_at(const real_input *vectors, int64_t i, struct triple counted) {
  return product_of_triples(counted, (struct triple){vectors[0][i], vectors[1][i], vectors[2][i]});
}

INLINE struct triple updated_at(const real_output *vectors, int64_t i) {
  return (struct triple){vectors[0][i], vectors[1][i], vectors[2][i]};
}

INLINE void set_triple(const real_output *vectors, int64_t i, struct triple values) {
  vectors[1][i] = values.second;
  vectors[0][i] = values.first;
  vectors[2][i] = values.third;
}

INLINE struct triple add_triples(struct triple a, real factor, struct triple b) {
  return (struct triple){a.first + factor * b.first, a.second + factor * b.second,
                         a.third + factor * b.third};
}

INLINE struct triple in_cells(struct triple length, struct triple cell_size) {
  return (struct triple){length.first / cell_size.first, length.second / cell_size.second,
                         length.third / cell_size.third};
}

/* 1 / r^2 and its derivative by r^2. Within a cell of the observer it follows its tangent, so that
 * the shift stays smooth where the line of sight turns round. */
struct falloff {
  real value, slope;
};

INLINE struct falloff falloff_at(struct triple r, real across_squared) {
  const real squared = dot_of_triples(r, r) + across_squared;
  const real inverse = 1 / larger(squared, 1);
  return (struct falloff){inverse + larger(1 - squared, 0), -inverse * inverse};
}

#define NO_TRIPLE ((struct triple){0, 0, 0})

CELL_KERNEL(shift_along_sight, READS(position[3], velocity[3]), UPDATES(displacement[3]), SIGHT) {
  const struct triple r = triple_at(arg->position, i, arg->counted);
  const real share = dot_of_triples(r, triple_at(arg->velocity, i, arg->counted)) *
                     falloff_at(r, arg->across_squared).value;
  set_triple(arg->displacement, i,
             add_triples(updated_at(arg->displacement, i), share, in_cells(r, arg->cell_size)));
  return 0;
}

/* Its derivative, where `radial` is r . the change of v. */
CELL_KERNEL(change_along_sight, READS(position[3], velocity[3], radial), UPDATES(change[3]),
            SIGHT) {
  const struct triple r = triple_at(arg->position, i, arg->counted);
  const struct triple v = triple_at(arg->velocity, i, arg->counted);
  const struct triple change = updated_at(arg->change, i);
  const struct triple moved = product_of_triples(change, arg->cell_size);
  const struct falloff falloff = falloff_at(r, arg->across_squared);
  const real r_v = dot_of_triples(r, v);
  const real along = falloff.value * (dot_of_triples(moved, v) + arg->radial[i]) +
                     2 * r_v * falloff.slope * dot_of_triples(moved, r);
  set_triple(arg->change, i,
             add_triples(add_triples(change, r_v * falloff.value, change), along,
                         in_cells(r, arg->cell_size)));
  return 0;
}

/* The adjoint of that. */
CELL_KERNEL(pull_along_sight, READS(position[3], velocity[3]), WRITES(radial), UPDATES(slope[3]),
            SIGHT) {
  const struct triple r = triple_at(arg->position, i, arg->counted);
  const struct triple v = triple_at(arg->velocity, i, arg->counted);
  const struct triple slope = updated_at(arg->slope, i);
  const struct falloff falloff = falloff_at(r, arg->across_squared);
  const real r_v = dot_of_triples(r, v);
  const real along = dot_of_triples(slope, in_cells(r, arg->cell_size));
  const struct triple by_moved =
      add_triples(add_triples(NO_TRIPLE, falloff.value, v), 2 * r_v * falloff.slope, r);
  arg->radial[i] = along * falloff.value;
  set_triple(arg->slope, i,
             add_triples(add_triples(slope, r_v * falloff.value, slope), along,
                         product_of_triples(by_moved, arg->cell_size)));
  return 0;
}

#define GRAVITY_WAVE_KERNELS(WAVE) WAVE(make_flow) WAVE(pull_flow) WAVE(make_tide) WAVE(pull_tide)

#define GRAVITY_KERNELS(CELL, MODE)                                                                \
  CELL(load_field)                                                                                 \
  CELL(begin_source)                                                                               \
  CELL(subtract_square)                                                                            \
  CELL(add_weighted)                                                                               \
  CELL(weigh_value)                                                                                \
  CELL(load_product)                                                                               \
  CELL(add_to_value)                                                                               \
  CELL(shift_along_sight)                                                                          \
  CELL(change_along_sight)                                                                         \
  CELL(pull_along_sight)

#endif
