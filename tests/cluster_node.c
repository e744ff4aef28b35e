/* Preloaded, it makes this machine a node named $NODE, on which flock fails with the errno
 * $LOCK_ERROR. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <unistd.h>

int flock(__attribute__((unused)) int file, __attribute__((unused)) int operation) {
  const char *error = getenv("LOCK_ERROR");
  errno = error ? (int)strtol(error, NULL, 10) : ENOSYS;
  return -1;
}

int gethostname(char *name, size_t size) {
  struct utsname machine;
  const int status = uname(&machine);
  const char *node = getenv("NODE");
  snprintf(name, size, "%s", node ? node : machine.nodename);
  return status;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
