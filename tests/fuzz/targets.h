/* One libFuzzer target for each parser of ours. Each aborts if it sees a rule broken. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include <stddef.h>
#include <stdint.h>

/* `name` is that of a folder in cases/. It may write files in the working folder. */
void fuzz(const char *name, const uint8_t *bytes, size_t count);

#endif
