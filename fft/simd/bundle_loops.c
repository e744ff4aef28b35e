/* The ways into and out of bundles. */
#include "fft/simd/butterflies.h"

enum { PAIRS = LANES / 2 }; /* complex numbers in a vector */

static void twiddle(const void *in, const void *factors, bool conjugates, int64_t count,
                    void *out) {
  const real sign = conjugates ? -1 : 1;
  for (int64_t j = 0; j < count; j++) {
    const real factor[] = {((const real *)factors)[2 * j],
                           sign * ((const real *)factors)[2 * j + 1]};
    ((struct bundle *)out)[j] = times(((const struct bundle *)in)[j], factor);
  }
}

static void from_spread(const char *spread, int64_t stride, const struct bundles *bundles) {
  const struct bundles out = *bundles;
  for (int64_t j = 0; j < out.length; j++, spread += stride) {
    const lanes a = load_lanes(spread);
    const lanes b = load_lanes(spread + VECTOR_BYTES);
    ((struct bundle *)out.values)[out.order[j]] =
        (struct bundle){SHUFFLE(a, b, EVERY_OTHER, 0), SHUFFLE(a, b, EVERY_OTHER, 1)};
  }
}

static void to_spread(const struct bundles *bundles, char *spread, int64_t stride) {
  const struct bundles own = *bundles;
  for (int64_t k = 0; k < own.length; k++, spread += stride) {
    const struct bundle in = ((const struct bundle *)own.values)[own.order[k]];
    store_lanes(spread, SHUFFLE(in.re, in.im, INTERLEAVED, 0));
    store_lanes(spread + VECTOR_BYTES, SHUFFLE(in.re, in.im, INTERLEAVED, 1));
  }
}

/* `lanes` lines from number `first`; none, if there are not that many. */
INLINE struct run_of_lines lines_from(const struct run_of_lines *lines, int64_t first) {
  return lines->count > first ? (struct run_of_lines){lines->first + first * lines->spacing,
                                                      lines->spacing, lines->count - first}
                              : (struct run_of_lines){lines->first, 0, 0};
}

/* Vector i of the square is number `at` + i of each line. */
INLINE void read_square(struct run_of_lines lines, int64_t at, lanes *square) {
  const char *from = lines.first + at * (int64_t)sizeof(real);
  if (lines.count >= LANES) {
    UNROLLED for (int i = 0; i < LANES; i++) { square[i] = load_lanes(from + i * lines.spacing); }
  } else {
    UNROLLED for (int i = 0; i < LANES; i++) {
      square[i] = i < lines.count ? load_lanes(from + i * lines.spacing) : (lanes){0};
    }
  }
  transpose(square);
}

INLINE void write_square(lanes *square, struct run_of_lines lines, int64_t at, int64_t end) {
  char *to = lines.first + at * (int64_t)sizeof(real);
  transpose(square);
  if (lines.count >= LANES && end - at >= LANES) {
    UNROLLED for (int i = 0; i < LANES; i++) { store_lanes(to + i * lines.spacing, square[i]); }
    return;
  }
  lane_bits is_meant = {0};
  UNROLLED for (int i = 0; i < LANES; i++) { is_meant[i] = -(at + i < end); }
  UNROLLED for (int i = 0; i < LANES; i++) {
    if (i < lines.count) {
      const lanes kept = load_lanes(to + i * lines.spacing);
      store_lanes(to + i * lines.spacing,
                  (lanes)((is_meant & (lane_bits)square[i]) | (~is_meant & (lane_bits)kept)));
    }
  }
}

/* Past the end, a spare one. */
INLINE lanes *cell_at(const struct bundles *bundles, int64_t j) {
  return (lanes *)bundles->values + 2 * (j < bundles->length ? bundles->order[j] : j);
}

INLINE struct bundle *mode_at(const struct bundles *bundles, int64_t k) {
  return (struct bundle *)bundles->values + k;
}

static void from_lines(const struct run_of_lines *shared, const struct bundles *bundles) {
  const struct run_of_lines lines = *shared;
  lanes *out = bundles->values;
  const int64_t end = 2 * bundles->length;
  for (int64_t at = 0; at < end; at += LANES) {
    lanes square[LANES];
    read_square(lines, at, square);
    UNROLLED for (int i = 0; i < LANES; i++) { out[at + i] = square[i]; }
  }
}

static void to_lines(const struct bundles *shared, const struct run_of_lines *lines) {
  const struct bundles bundles = *shared;
  const struct run_of_lines out = *lines;
  for (int64_t k = 0; k < bundles.length; k += PAIRS) {
    lanes square[LANES];
    UNROLLED for (int64_t i = 0; i < PAIRS; i++) {
      square[2 * i] = mode_at(&bundles, k + i)->re;
      square[2 * i + 1] = mode_at(&bundles, k + i)->im;
    }
    write_square(square, out, 2 * k, 2 * bundles.length);
  }
}

static void from_rows(const struct run_of_lines *rows, const struct bundles *bundles) {
  const struct run_of_lines parts[] = {lines_from(rows, 0), lines_from(rows, LANES)};
  const struct bundles out = *bundles;
  for (int64_t at = 0; at < out.length; at += LANES) {
    for (int part = 0; part < 2; part++) {
      lanes square[LANES];
      read_square(parts[part], at, square);
      UNROLLED for (int i = 0; i < LANES; i++) { cell_at(&out, at + i)[part] = square[i]; }
    }
  }
}

static void to_rows(const struct bundles *shared, const struct run_of_lines *rows) {
  const struct run_of_lines parts[] = {lines_from(rows, 0), lines_from(rows, LANES)};
  const struct bundles bundles = *shared;
  for (int64_t at = 0; at < bundles.length; at += LANES) {
    for (int part = 0; part < 2; part++) {
      lanes square[LANES];
      UNROLLED for (int i = 0; i < LANES; i++) { square[i] = cell_at(&bundles, at + i)[part]; }
      write_square(square, parts[part], at, bundles.length);
    }
  }
}

/* From Z, the transform of a + i b: A_k = (Z_k + Z*_-k) / 2, or B_k = (Z_k - Z*_-k) / 2i. Past the
 * last mode they are 0. */
INLINE struct bundle separate(const struct bundles *bundles, int64_t k, int part) {
  const bool exists = 2 * k <= bundles->length;
  const struct bundle z = *mode_at(bundles, exists ? k : 0);
  const struct bundle mirror = *mode_at(bundles, exists && k > 0 ? bundles->length - k : 0);
  return scaled(part == 0 ? (struct bundle){z.re + mirror.re, z.im - mirror.im}
                          : (struct bundle){z.im + mirror.im, mirror.re - z.re},
                exists ? (real)0.5 : 0);
}

/* Z_k = A_k + i B_k and Z_-k = A*_k + i B*_k. The zero and Nyquist modes of a real row are real:
 * dropping their imaginary parts keeps rounding in one row from leaking into the other. */
INLINE void merge(struct bundle a, struct bundle b, int64_t k, int64_t length, struct bundle *z) {
  if (k > 0 && 2 * k < length) {
    z[k] = (struct bundle){a.re - b.im, a.im + b.re};
    z[length - k] = (struct bundle){a.re + b.im, b.re - a.im};
  } else if (2 * k <= length) {
    z[k] = (struct bundle){a.re, b.re};
  }
}

INLINE void to_packed_halves(const struct bundles *bundles, struct run_of_lines rows, int part) {
  for (int64_t k = 0; 2 * k <= bundles->length; k += PAIRS) {
    lanes square[LANES];
    UNROLLED for (int64_t i = 0; i < PAIRS; i++) {
      const struct bundle mode = separate(bundles, k + i, part);
      square[2 * i] = mode.re;
      square[2 * i + 1] = mode.im;
    }
    write_square(square, rows, 2 * k, 2 * (bundles->length / 2 + 1));
  }
}

INLINE void to_bundled_halves(const struct bundles *bundles, struct halves halves, int part) {
  for (int64_t k = 0; 2 * k <= bundles->length;
       k += LANES, halves.rows.first += halves.block_bytes) {
    lanes re[LANES];
    lanes im[LANES];
    UNROLLED for (int i = 0; i < LANES; i++) {
      const struct bundle mode = separate(bundles, k + i, part);
      re[i] = mode.re;
      im[i] = mode.im;
    }
    transpose(re);
    transpose(im);
    UNROLLED for (int i = 0; i < LANES; i++) {
      if (part * LANES + i < halves.rows.count) {
        ((struct bundle *)halves.rows.first)[halves.order[part * LANES + i]] =
            (struct bundle){re[i], im[i]};
      }
    }
  }
}

static void to_halves(const struct bundles *shared, const struct halves *halves) {
  const struct bundles bundles = *shared;
  UNROLLED for (int part = 0; part < 2; part++) {
    if (halves->block_bytes) {
      to_bundled_halves(&bundles, *halves, part);
    } else {
      to_packed_halves(&bundles, lines_from(&halves->rows, part * (int64_t)LANES), part);
    }
  }
}

static void from_packed_halves(const struct run_of_lines *rows, const struct bundles *bundles) {
  const struct run_of_lines parts[] = {lines_from(rows, 0), lines_from(rows, LANES)};
  const struct bundles out = *bundles;
  for (int64_t k = 0; 2 * k <= out.length; k += PAIRS) {
    lanes a[LANES];
    lanes b[LANES];
    read_square(parts[0], 2 * k, a);
    read_square(parts[1], 2 * k, b);
    UNROLLED for (int64_t i = 0; i < PAIRS; i++) {
      merge((struct bundle){a[2 * i], a[2 * i + 1]}, (struct bundle){b[2 * i], b[2 * i + 1]}, k + i,
            out.length, out.values);
    }
  }
}

static void from_halves(const struct halves *shared, const struct bundles *bundles) {
  if (!shared->block_bytes) {
    from_packed_halves(&shared->rows, bundles);
    return;
  }
  const struct halves halves = *shared;
  const struct bundles out = *bundles;
  const char *block = halves.rows.first;
  for (int64_t k = 0; 2 * k <= out.length; k += LANES, block += halves.block_bytes) {
    lanes squares[4][LANES]; /* the real parts of A, its imaginary ones, and those of B */
    UNROLLED for (int which = 0; which < 4; which++) {
      UNROLLED for (int i = 0; i < LANES; i++) {
        const int row = which / 2 * LANES + i;
        squares[which][i] = row < halves.rows.count
                                ? ((const lanes *)block)[2 * halves.order[row] + which % 2]
                                : (lanes){0};
      }
      transpose(squares[which]);
    }
    UNROLLED for (int i = 0; i < LANES; i++) {
      merge((struct bundle){squares[0][i], squares[1][i]},
            (struct bundle){squares[2][i], squares[3][i]}, k + i, out.length, out.values);
    }
  }
}

const struct bundle_loops THIS_VARIANT(bundle_loops) = {LANES,       sizeof(struct bundle),
                                                        transform,   twiddle,
                                                        from_spread, to_spread,
                                                        from_lines,  to_lines,
                                                        from_rows,   to_rows,
                                                        to_halves,   from_halves};
