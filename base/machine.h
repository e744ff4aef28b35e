/* What the machine has to give. */
#ifndef BASE_MACHINE_H
#define BASE_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

/* The least of the machine's available memory and the room left in each cgroup that holds this
 * process. `root` goes before /proc and /sys, and is "" outside tests. */
int64_t machine_free_bytes(const char *root);

/* The cores' worth of time that those cgroups allow; infinite without a quota. */
double machine_core_quota(const char *root);

/* Whether more threads want to run just now than there are cores. */
bool machine_is_full(const char *root);

/* What `ulimit -v` and `ulimit -d` still allow to be mapped; INT64_MAX without them. */
int64_t machine_address_room(void);

/* The addresses that OpenMP takes for each thread that it starts. */
int64_t machine_stack_bytes(void);

#endif
