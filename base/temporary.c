#include "base/temporary.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A temporary file is NAME.part-JOB-NODE-PROCESS-SERIAL, with these in hexadecimal. */
struct owner {
  uint32_t job, node, process, serial;
};

enum { NO_JOB = 0, OWNER_BYTES = 4 * 9 - 1, MOST_NAME_BYTES = 200 /* so that it fits NAME_MAX */ };

/* They start from the clock, since a restarted container repeats its process's number. */
static uint32_t first_serial;
static _Atomic uint32_t next_serial;

__attribute__((constructor)) static void start_serials(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  next_serial = first_serial = (uint32_t)now.tv_sec * 1000000000U + (uint32_t)now.tv_nsec;
}

/* Returns the file's own name. `folder` is empty, or ends in a slash. */
static const char *split_path(const char *path, char folder[PATH_MAX]) {
  const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
  snprintf(folder, PATH_MAX, "%.*s", (int)(name - path), path);
  return name;
}

void canonical_path(const char *path, char canonical[PATH_MAX]) {
  if (realpath(path, canonical)) {
    return;
  }
  char folder[PATH_MAX];
  const char *name = split_path(path, folder);
  if (realpath(*folder ? folder : ".", canonical)) {
    append(canonical, PATH_MAX, "/%s", name);
  } else {
    snprintf(canonical, PATH_MAX, "%s", path);
  }
}

/* FNV-1a. */
static uint32_t hash_of(const char *text) {
  uint32_t hash = 2166136261U;
  for (; *text; text++) {
    hash = (hash ^ (unsigned char)*text) * 16777619U;
  }
  return hash;
}

static uint32_t job_of(const char *checkpoint) {
  if (!checkpoint) {
    return NO_JOB;
  }
  char canonical[PATH_MAX];
  canonical_path(checkpoint, canonical);
  return hash_of(canonical);
}

/* Where a process's number has its meaning: containers on one host each have their own. */
static uint32_t this_node(void) {
  char host[HOST_NAME_MAX + 1] = "";
  struct stat numbering = {0};
  gethostname(host, HOST_NAME_MAX);
  stat("/proc/self/ns/pid", &numbering);
  return hash_of(host) ^ (uint32_t)numbering.st_ino;
}

static bool parse_owner(const char *text, struct owner *owner) {
  uint32_t *const fields[] = {&owner->job, &owner->node, &owner->process, &owner->serial};
  bool good = strlen(text) == OWNER_BYTES;
  for (int i = 0; good && i < COUNT_OF(fields); i++) {
    char *end = NULL;
    *fields[i] = (uint32_t)strtoul(text, &end, 16);
    good = end == text + 8;
    text = end + 1;
  }
  return good;
}

static bool is_abandoned(const struct owner *owner, const struct owner *self) {
  if (owner->node != self->node) {
    return owner->job == self->job && self->job != NO_JOB;
  }
  if (owner->process == self->process) {
    return owner->serial - first_serial >= next_serial - first_serial;
  }
  return kill((pid_t)owner->process, 0) != 0 && errno == ESRCH;
}

static void remove_abandoned(const char *folder, const char *prefix, const struct owner *self) {
  DIR *listing = opendir(*folder ? folder : ".");
  if (!listing) {
    return;
  }
  for (const struct dirent *entry = NULL; (entry = readdir(listing));) {
    struct owner owner;
    if (strncmp(entry->d_name, prefix, strlen(prefix)) == 0 &&
        parse_owner(entry->d_name + strlen(prefix), &owner) && is_abandoned(&owner, self)) {
      unlinkat(dirfd(listing), entry->d_name, 0);
    }
  }
  closedir(listing);
}

int temporary_create(const char *destination, const char *checkpoint, char temporary[PATH_MAX]) {
  const struct owner self = {job_of(checkpoint), this_node(), (uint32_t)getpid(), next_serial++};
  char folder[PATH_MAX];
  const char *name = split_path(destination, folder);
  char prefix[NAME_MAX + 1] = "";
  append(prefix, sizeof prefix, "%.*s.part-", MOST_NAME_BYTES, name);
  remove_abandoned(folder, prefix, &self);

  const int length = snprintf(temporary, PATH_MAX, "%s%s%08x-%08x-%08x-%08x", folder, prefix,
                              self.job, self.node, self.process, self.serial);
  int descriptor = -1;
  if (length >= PATH_MAX || strlen(name) > NAME_MAX) {
    errno = ENAMETOOLONG;
  } else {
    descriptor = open(temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  }
  if (descriptor < 0) {
    temporary[0] = '\0';
  }
  return descriptor;
}
