/* An operator: one stage on the way from the whitened field to the predicted data. It asks for its
 * own buffers when it is planned. tests/test_operators.c checks the adjoint and tangent of each. */
#ifndef MODEL_OPERATOR_H
#define MODEL_OPERATOR_H

#include "model/pointwise_kernels.h"
#include "model/prior.h"

/* An element of a space is an array of vectors, one for each component. */
struct space {
  enum vector_kind kind;
  int components;
};

/* origin + step direction, so that a line search needs no vector for its trials. */
struct position {
  struct vector *const *origin, *const *direction;
  double step;
};

static inline struct position position_at(struct vector *const *point) {
  return (struct position){point, point, 0};
}

/* What is needed to compare an operator's output with the data, as in the kernel map_compare. */
struct comparison {
  enum likelihood likelihood;
  const struct vector *data, *noise;
  struct vector *const *gradient;
  struct vector *damping;
  double slack;
  struct symmetric covariance;
  bool with_bend;
  bool is_applied;        /* the last `apply` was at this position */
  double log_noise_scale; /* as in struct scaling */
};

struct op;

/* An output may be the same vector as the input's first component, unless it has several. */
struct op_functions {
  /* Takes in the model's numbers and the prior's units before each run; or NULL. */
  void (*prepare)(struct op *op, const struct model *model, const struct prior *prior);

  void (*apply)(struct op *op, struct position at, struct vector *const *out);

  /* Applies the transpose of the derivative, at the position of the last `apply`. */
  void (*adjoint)(struct op *op, struct position at, struct vector *const *in,
                  struct vector *const *out);

  /* That derivative itself, as a linear operator. The first component of `at` must outlast it. */
  struct op *(*tangent)(struct op *op, struct vector *const *at);

  /* `apply`, a likelihood and `adjoint` in one pass; NULL unless the operator is pointwise. */
  struct map_compare_sums (*compare)(struct op *op, struct position at,
                                     const struct comparison *comparison);

  /* Asks for the vectors that `tangent` needs, unless it has them; or NULL. */
  void (*plan_tangent)(struct op *op);

  /* For the stage before a model's map: adds a filtered copy of its output to that. */
  void (*plan_filter)(struct op *op, struct prior *prior, spectral_filter filter);
};

/* The first member of each operator's own state. */
struct op {
  const struct op_functions *functions;
  struct workspace *workspace;
  struct space domain, range;
  bool is_rough; /* only as accurate as single precision */
  /* The next stage of a chain may need its input again, for its adjoint. A nonlinear operator that
   * such a stage follows keeps its output here, and has room for the gradient by any second
   * component of that. Otherwise these are NULL. */
  struct vector *output[MOST_COMPONENTS], *second_gradient;
};

static inline struct op *tangent_of_linear(struct op *op, MAYBE_UNUSED struct vector *const *at) {
  return op;
}

#endif
