/* The inputs and options that a checkpoint belongs to. */
#ifndef API_IDENTITY_H
#define API_IDENTITY_H

#include "base/archive.h"
#include "solver/problem.h"

/* Checksums of the input grids, and then of the power, noise power and transfer tables. */
struct identity {
  uint64_t of[INPUT_COUNT + 3];
};

/* Reads every input grid once. */
rec_status identity_take(struct identity *identity, rec_solver *solver);

void identity_save(const struct identity *identity, const rec_solver *solver,
                   struct archive *archive);

/* Names the first difference. */
rec_status identity_check(const struct identity *identity, const rec_solver *solver,
                          struct archive *archive);

/* Whether its state is that of another problem: before there was a "revision", correlated noise
 * without an instrument was scaled wrongly. */
bool identity_is_obsolete(const rec_solver *solver, const struct archive *archive);

#endif
