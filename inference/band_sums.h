/* Bands of |k|, and sums over the modes in each. */
#ifndef INFERENCE_BAND_SUMS_H
#define INFERENCE_BAND_SUMS_H

#include "model/anisotropy.h"

enum { MOST_NODES = 28 };

/* Nodes from k_min to k_max. A mode belongs to the band between two, or else is shared between them
 * by weights that are linear in log k. */
struct bands {
  int count;
  bool shares;
  double log_k[MOST_NODES];
  struct anisotropy anisotropy; /* if it is set, the bands are of |A k| */
};

/* Of the whole spectrum, without k = 0. The last is b^2 times the weights of this node and the
 * next. */
struct node_sums {
  double modes, k, a, aa, ab, bb, shared_bb;
};

struct band_sums {
  struct node_sums node[MOST_NODES];
};

#endif
