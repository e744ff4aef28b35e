/* Solves at points, on the CPU and on any GPU, against a close one on the CPU. */
#ifndef SELFTEST_POINTS_H
#define SELFTEST_POINTS_H

#include "base/error.h"

#include <stdbool.h>

/* Continues the table of selftest/solves.h. */
rec_status compare_solves_at_points(bool has_gpu, FILE *out, int *mismatches);

#endif
