/* The inputs and options that a checkpoint belongs to. */
#ifndef CHECKPOINT_IDENTITY_H
#define CHECKPOINT_IDENTITY_H

#include "base/archive.h"
#include "setup/assembly.h"

/* The checksums are of the input grids, and then of the power, noise power and transfer tables.
 * Their number is part of the file format, so a new input needs an entry of its own. */
struct identity {
  const struct request *request;
  const struct layout *layout;
  uint64_t checksum[INPUT_COUNT + 3];

  /* Of all else that each data set has; 0 for a scalar map without a point-spread function. */
  uint64_t of_set[MOST_SETS];
};

/* Reads every input grid once. */
rec_status identity_take(struct identity *identity, const struct request *request,
                         struct assembly *assembly);

void identity_save(const struct identity *identity, struct archive *archive);

/* Names the first difference. */
rec_status identity_check(const struct identity *identity, struct archive *archive);

/* Whether its state is that of another problem: before there was a "revision", correlated noise
 * without an instrument was scaled wrongly. */
bool identity_is_obsolete(const struct identity *identity, const struct archive *archive);

/* Whether its run was in mixed precision. */
bool was_mixed(const struct archive *archive);

#endif
