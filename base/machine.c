#include "base/machine.h"

#include "base/grid.h"

#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static FILE *open_in(const char *folder, const char *name) {
  char path[PATH_MAX] = "";
  append(path, sizeof path, "%s/%s", folder, name);
  return fopen(path, "re");
}

/* The number after `key` at the start of a line; `otherwise` if there is none, as in "max". */
static int64_t read_count(const char *folder, const char *name, const char *key,
                          int64_t otherwise) {
  FILE *file = open_in(folder, name);
  if (!file) {
    return otherwise;
  }
  int64_t count = otherwise;
  char line[256];
  while (fgets(line, sizeof line, file)) {
    if (strncmp(line, key, strlen(key)) == 0) {
      char *end = NULL;
      const int64_t number = strtoll(line + strlen(key), &end, 10);
      count = end == line + strlen(key) ? otherwise : number;
      break;
    }
  }
  fclose(file);
  return count;
}

/* What the cgroup in a folder allows, in each version's own files; infinite without a limit. */
struct controller {
  const char *name;
  double (*in_version_1)(const char *folder);
  double (*in_version_2)(const char *folder);
};

/* A limit on any ancestor binds. */
static double least_along(const char *mount, char *group, double (*allowed)(const char *folder)) {
  double tightest = INFINITY;
  for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
    *end = '\0';
    char folder[PATH_MAX] = "";
    append(folder, sizeof folder, "%s%s", mount, group);
    tightest = fmin(tightest, allowed(folder));
  }
  return tightest;
}

static bool lists(const char *names, const char *name) {
  char list[256] = "";
  char wanted[64] = "";
  append(list, sizeof list, ",%s,", names);
  append(wanted, sizeof wanted, ",%s,", name);
  return strstr(list, wanted) != NULL;
}

static double allowed_by_cgroups(const char *root, const struct controller *controller) {
  double tightest = INFINITY;
  FILE *groups = open_in(root, "proc/self/cgroup");
  if (!groups) {
    return tightest;
  }
  char line[PATH_MAX]; /* ID:CONTROLLERS:PATH, with no controllers in version 2 */
  while (fgets(line, sizeof line, groups)) {
    line[strcspn(line, "\n")] = '\0';
    char *group = line;
    strsep(&group, ":");
    const char *names = strsep(&group, ":");
    if (group && (!*names || lists(names, controller->name))) {
      char mount[PATH_MAX] = "";
      append(mount, sizeof mount, "%s/sys/fs/cgroup/%s", root, *names ? controller->name : "");
      tightest =
          fmin(tightest, least_along(mount, group,
                                     *names ? controller->in_version_1 : controller->in_version_2));
    }
  }
  fclose(groups);
  return tightest;
}

/* The page cache counts as used, but is given back on demand. */
static double room_in(const char *folder, const char *limit_file, const char *usage_file,
                      const char *active_cache, const char *inactive_cache) {
  const int64_t limit = read_count(folder, limit_file, "", -1);
  if (limit < 0) {
    return INFINITY;
  }
  const int64_t used = read_count(folder, usage_file, "", 0) -
                       read_count(folder, "memory.stat", active_cache, 0) -
                       read_count(folder, "memory.stat", inactive_cache, 0);
  return (double)greatest(0, limit - greatest(0, used));
}

static double room_in_version_1(const char *folder) {
  return room_in(folder, "memory.limit_in_bytes", "memory.usage_in_bytes", "total_active_file ",
                 "total_inactive_file ");
}

static double room_in_version_2(const char *folder) {
  return room_in(folder, "memory.max", "memory.current", "active_file ", "inactive_file ");
}

int64_t machine_free_bytes(const char *root) {
  static const struct controller memory = {"memory", room_in_version_1, room_in_version_2};
  const int64_t room = 1024 * read_count(root, "proc/meminfo", "MemAvailable:", INT64_MAX / 1024);
  const double allowed = allowed_by_cgroups(root, &memory);
  return allowed < (double)room ? (int64_t)allowed : room;
}

static double cores_of(int64_t quota, int64_t period) {
  return quota > 0 && period > 0 ? (double)quota / (double)period : INFINITY;
}

static double cores_in_version_1(const char *folder) {
  return cores_of(read_count(folder, "cpu.cfs_quota_us", "", 0),
                  read_count(folder, "cpu.cfs_period_us", "", 0));
}

/* The file holds "QUOTA PERIOD", or "max PERIOD". */
static double cores_in_version_2(const char *folder) {
  const int64_t quota = read_count(folder, "cpu.max", "", 0);
  char before_period[32] = "";
  append(before_period, sizeof before_period, "%lld ", (long long)quota);
  return cores_of(quota, read_count(folder, "cpu.max", before_period, 0));
}

double machine_core_quota(const char *root) {
  static const struct controller cpu = {"cpu", cores_in_version_1, cores_in_version_2};
  return allowed_by_cgroups(root, &cpu);
}

bool machine_is_full(const char *root) {
  return read_count(root, "proc/stat", "procs_running ", 0) > sysconf(_SC_NPROCESSORS_ONLN);
}

int64_t machine_address_room(void) {
  static const struct {
    int resource;
    const char *usage;
  } limits[] = {{RLIMIT_AS, "VmSize:"}, {RLIMIT_DATA, "VmData:"}};
  int64_t room = INT64_MAX;
  for (int i = 0; i < COUNT_OF(limits); i++) {
    struct rlimit limit;
    if (getrlimit(limits[i].resource, &limit) == 0 && limit.rlim_cur < INT64_MAX) {
      /* A process that cannot even read its own size has no room. */
      const int64_t otherwise = access("/proc/self/status", R_OK) == 0 ? INT64_MAX / 1024 : 0;
      const int64_t used = 1024 * read_count("", "proc/self/status", limits[i].usage, otherwise);
      room = least(room, greatest(0, (int64_t)limit.rlim_cur - used));
    }
  }
  return room;
}

/* OMP_STACKSIZE is in KiB unless it has a unit. */
int64_t machine_stack_bytes(void) {
  enum { GUARD_AND_LOCALS = 1 << 17 };
  const char *text = getenv("OMP_STACKSIZE") ? getenv("OMP_STACKSIZE") : getenv("GOMP_STACKSIZE");
  int64_t bytes = 0;
  if (text && parse_size(text, &bytes)) {
    return least(bytes, INT64_C(1) << 40) * (text[strspn(text, "0123456789 ")] ? 1 : 1024) +
           GUARD_AND_LOCALS;
  }
  pthread_attr_t attributes;
  size_t size = 0;
  pthread_attr_init(&attributes);
  pthread_attr_getstacksize(&attributes, &size);
  pthread_attr_destroy(&attributes);
  return (int64_t)size + GUARD_AND_LOCALS;
}
