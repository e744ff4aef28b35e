/* Conjugate gradients on what the data lack. With n the least noise, they look for the whole map
 * e = d - u, of uniform noise n, whose Wiener filter is the answer: y = P e, with P = (C + n)^-1.
 *
 * u is the noise that each cell has beyond n, and is free in a hole. With V = 1 / (N - n), it
 * lowers e' P e + u' V u to min chi2, by solving (P + V) u = P d. A step takes two transforms
 * and needs no fill, so this serves where no fill is good enough for the dual. A hole that hides
 * much signal makes it slow, unless it has patches. It needs double precision, since P magnifies
 * rounding. */
#ifndef SOLVER_CG_COMPLETION_H
#define SOLVER_CG_COMPLETION_H

#include "opt/cg.h"
#include "solver/cg/patches.h"
#include "solver/cg/system.h"

struct completion {
  struct wiener_system *system; /* its unknowns hold e */
  struct cg cg;
  struct patches patches;
  double least_noise;
  double given_mean; /* what was taken from the data before e was formed */
  double r_z;
  double summed_gaps;      /* since the residual was last worked out afresh */
  double slope, mean_step; /* r' p, and the mean of p */
};

void completion_plan(struct completion *completion, struct wiener_system *system);

/* Readies it for the system's prior and noise. False if the term does not know its least noise. */
bool completion_prepare(struct completion *completion);

/* Then: the side of the best patches that take no longer to build than so many transforms. */
int64_t completion_choose_side(const struct completion *completion, double transforms);

/* Overwrites the direction. */
void completion_build_patches(struct completion *completion, int64_t side);

/* After that: takes over the vectors, and goes on from their y. */
void completion_start(struct completion *completion);

/* So that an iteration takes as many transforms as the dual's, and a limit means the same. */
enum { STEPS_IN_AN_ITERATION = 4 };
enum step_result completion_iterate(struct completion *completion);

/* Makes field_norm and chi2 exact, and the gap trustworthy. */
void completion_measure(struct completion *completion);

/* Sets the posterior's field, and hands back the vectors. y is then not quite 0 in the holes. */
void completion_finish(struct completion *completion);

/* Or gives up, and leaves the data in the residual's vector. */
void completion_abandon(const struct completion *completion);

void completion_snapshot(struct completion *completion, const struct snapshot *file);

#endif
