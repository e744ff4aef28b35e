/* Where the lines of one-dimensional transforms lie in memory. */
#ifndef FFT_LINES_H
#define FFT_LINES_H

#include <stdint.h>

/* `count` lines or rows, each `spacing` bytes after the last. */
struct run_of_lines {
  char *first;
  int64_t spacing, count;
};

/* Processors fetch memory in lines of the cache, and often two at a time. */
enum { CACHE_LINE = 64, FETCHED_BYTES = 2 * CACHE_LINE };

/* A stride that is an odd multiple of `unit` visits every set of the cache. */
static inline int64_t odd_multiple(int64_t bytes, int64_t unit) {
  return ((bytes + unit - 1) / unit | 1) * unit;
}

#endif
