/* The curvature of the sets whose points outnumber the cells, through banded matrices. */
#ifndef SOLVER_POINTS_CROWDS_H
#define SOLVER_POINTS_CROWDS_H

#include "engine/banded.h"
#include "model/joint/joint.h"

struct crowds {
  const struct joint *joint;
  struct vector *image; /* cells */
  struct crowd {
    struct banded_matrix *of_channel; /* NULL unless the set is crowded */
    bool is_built, shares_first;      /* the second if all channels have the same noise */
  } of_set[MOST_SETS];
};

void crowds_plan(struct crowds *crowds, const struct joint *joint);

/* From the posterior's noise. */
void crowds_build(struct crowds *crowds);

/* total += A' N^-1 A p, over all the sets. Returns p' A' N^-1 A p. */
double crowds_add_curvature(const struct crowds *crowds, const struct vector *p,
                            const struct vector *total);

#endif
