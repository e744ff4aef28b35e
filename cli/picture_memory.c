#include "cli/picture_memory.h"

#include "base/grid.h"
#include "cli/chain_report.h"
#include "cli/picture_points.h"

/* Cairo with its fonts and buffers. */
static const int64_t drawing_bytes = INT64_C(29) << 20;

int picture_map_count(const struct job *job) {
  int count = 2 * job->fields + is_under_gravity(job);
  for (int i = 0; i < job->set_count; i++) {
    count += 2 * job->sets[i].components;
  }
  return count;
}

int64_t picture_bytes(const struct job *job) {
  enum { BYTES_PER_PIXEL = 4 };
  const int maps = picture_map_count(job);
  const int64_t pixels =
      (int64_t)SHEET_WIDTH *
      sheet_height(maps, most_graphs(job->fields) + (samples_by_chains(job) ? MOST_TRACES : 0));
  int64_t of_points = 0; /* of one set at a time */
  for (const struct data_set *set = job->sets; set < job->sets + job->set_count; set++) {
    of_points = greatest(of_points, set->points.rows ? shown_points_bytes(set) : 0);
  }
  return job->arguments->flag[FLAG_PLOT]
             ? drawing_bytes + of_points + maps * (int64_t)sizeof(struct map) +
                   pixels * BYTES_PER_PIXEL
             : 0;
}
