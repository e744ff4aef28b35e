/* A way to minimise chi2, as the loop in solve.c sees it. */
#ifndef SOLVER_METHOD_H
#define SOLVER_METHOD_H

#include "engine/snapshot.h"
#include "model/posterior.h"
#include "opt/lbfgs.h"

/* The current iterate, in the solver's units. Norms are over the whole grid. */
struct iterate {
  double chi2;
  double gap;            /* a bound on chi2 - min chi2 */
  double share_of_bound; /* if above 0: in place of the method's, whether or not chi2 is convex */
  double dual;           /* chi2 - gap without its rounding, from a method whose gap is tight */
  double mean;           /* of the field, beyond the observation's offset */
  double step;           /* |change of the field| in the last iteration, its mean included */
  double field_norm;     /* |field - mean|; a guess until `measure` has run */
  double rounding; /* the norm of the rounding errors in y = N^-1 (data - model), over epsilon */
  bool is_provisional; /* the last step says nothing of convergence */
};

/* A method at work. This is the first member of the method's own state, and all that others see of
 * it. It lasts as long as the workspace, and carries a solve's result to the next. */
struct minimiser {
  const struct method *method;
  struct posterior *posterior; /* the one planned for, or its linearisation */
  struct vector *unknowns;     /* y = N^-1 (data - model) in data space, else x */
  int history;                 /* the pairs of L-BFGS that it keeps, if any */
  struct iterate now;
  bool can_resume;
  double expected_iterations; /* of `iterate` in a whole solve, if a fit has measured that; or 0 */
  double decay; /* of the last solve's steps, while the next can expect the same; or 0 */
};

/* What an optimiser other than ours needs in order to take a method's place. */
struct loan {
  const struct objective *objective;
  struct vector *gradient, *spare[2];
};

struct method {
  const char *name;
  bool (*suits)(const struct model *model); /* NULL if it is for a joint posterior */

  /* Asks for its vectors and state. `history` is the number of L-BFGS pairs, or 0 for its choice.
   */
  struct minimiser *(*plan)(struct posterior *posterior, int history);

  /* From zero, or if `resume` from the unknowns. */
  void (*start)(struct minimiser *minimiser, bool resume, double tolerance);
  enum step_result (*iterate)(struct minimiser *minimiser);

  /* The same, for a caller that reads nothing but `now` until `finish`, so that the method may
   * change its unknowns; or NULL. If it can turn to double, it does so by finding no descent. */
  enum step_result (*iterate_freely)(struct minimiser *minimiser, bool can_turn_to_double);

  /* Makes field_norm exact; NULL if it always is. */
  void (*measure)(struct minimiser *minimiser);

  /* After that, if the solve would still end: checks `now` by a way that rounds less; or NULL. */
  void (*confirm)(struct minimiser *minimiser);

  /* Sets the posterior's field, less any mean that its vectors leave out, and its signal. */
  void (*finish)(struct minimiser *minimiser);

  /* After that, if the solve was cut short and may be far off: shrinks a field that is worse than
   * none. NULL if every step lowers chi2. */
  void (*salvage)(struct minimiser *minimiser);

  /* Its own state. A solve that has ended keeps only what its result needs. */
  void (*snapshot)(struct minimiser *minimiser, const struct snapshot *snapshot, bool goes_on);

  /* After `finish`: gives data - model, if the method has overwritten the
   * data; else it is NULL. */
  void (*residual)(struct minimiser *minimiser, struct vector *residual);

  /* After `finish`, if the method linearises the posterior in its own way: sets *tangent, and
   * returns the minimiser for it. If NULL, the method solves the result of posterior_linearise
   * itself. */
  struct minimiser *(*linearise)(struct minimiser *minimiser, struct posterior *tangent);

  /* After `start`; NULL in data space. */
  struct loan (*lend)(struct minimiser *minimiser);

  bool in_data_space; /* so that it cannot start from a given field */
  bool has_mixed_precision;
  double finest_mixed_tolerance; /* if that has a limit of its own */
  bool gap_is_tight;             /* near chi2 - min chi2, and not only above it */
  bool repeats_decay;            /* its steps shrink alike in every solve of one system */

  /* A checkpoint's verdict may come from a release that trusted this method's small steps. */
  bool doubts_saved_verdict;

  /* Steps can stay small for long while the error is not, so no estimate goes below this share
   * of the bound that the gap gives. It is never 0. */
  double share_of_bound;
};

/* That share in data space, where the bound is far above the error. It is empirical. */
#define SHARE_IN_DATA_SPACE 0.05

extern const struct method data_space_method, newton_method, whitened_method, gravity_method,
    nonlinear_method;

/* The fastest first; NULL past the last. */
const struct method *method_at(int index);

static inline void minimiser_start(struct minimiser *minimiser, struct posterior *posterior,
                                   bool resume, double tolerance) {
  minimiser->posterior = posterior;
  minimiser->method->start(minimiser, resume, tolerance);
}

void minimiser_snapshot(struct minimiser *minimiser, const struct snapshot *snapshot, bool goes_on);

#endif
