/* How many unobserved cells to append along an axis, so that its ends no longer feel each other. */
#ifndef SETUP_PADDING_H
#define SETUP_PADDING_H

#include "model/edges.h"
#include "model/response.h"

/* 0 for periodic data. The padded side is one that transforms quickly. */
int64_t padding_for(const struct grid *window, int axis, const struct edge_jump *jump);

int64_t most_padding(const struct grid *window, int axis, enum response response);

#endif
