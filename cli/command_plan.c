#include "api/private.h"
#include "cli/commands.h"
#include "cli/placement.h"
#include "cli/point_report.h"
#include "cli/summary.h"

#include <stdio.h>
#include <string.h>

typedef const char *(*part_function)(const rec_solver *solver, int index, int64_t *bytes);

static void print_parts(const rec_solver *solver, part_function part, int64_t total) {
  int64_t bytes = 0;
  for (int i = 0; part(solver, i, &bytes); i++) {
    printf("  %-22s %11s\n", part(solver, i, NULL), size_text(bytes).text);
  }
  printf("  %-22s %11s  (%lld bytes, %.1f per cell)\n", "total", size_text(total).text,
         (long long)total, (double)total / rec_report(solver, "cells"));
}

static void print_table(const struct job *job, int64_t total) {
  const rec_device_plan *device = rec_plan_device(job->solver);
  printf("Peak memory of a solve on %s cells, in %s precision%s:\n",
         integers_text(job->shape, job->ndim, "x").text,
         rec_report_text(job->solver, "planned_precision"),
         rec_private.communicator_of(job->solver) ? ", on each rank"
         : device                                 ? ", on the host"
                                                  : "");
  print_parts(job->solver, rec_plan_part, total);
  const int64_t if_hard = rec_private.bytes_if_hard(job->solver);
  if (if_hard > total) {
    printf("A problem too hard for that is solved in double, in up to %s as --max-memory allows.\n",
           size_text(if_hard).text);
  }
  if (strcmp(rec_get(job->solver, "pad"), "auto") == 0) {
    puts("That is with the most padding that the data can ask for.");
  }
  struct flag_line chosen = {""};
  add_grid_flags(&chosen, job, true);
  if (chosen.text[0]) {
    printf("The points chose%s\n", chosen.text);
  }
  if (!device) {
    return;
  }
  puts("On the GPU, besides the CUDA context:");
  print_parts(job->solver, rec_plan_device_part, device->bytes);
  printf(
      "Streamed from the host: %s. Batches to a transform: %lld. Least --max-device-memory: %s.\n",
      device->streamed_bytes ? size_text(device->streamed_bytes).text : "nothing",
      (long long)device->batches, size_text(device->least_bytes).text);
  if (device->point_bytes > 0) {
    printf("Of that, %s is for the points, which cannot be streamed.\n",
           size_text(device->point_bytes).text);
  }
  if (device->work_area_is_estimate) {
    puts("cuFFT's work area is an estimate, since there is no GPU here to ask.");
  }
}

static void print_json_parts(const rec_solver *solver, const char *name, part_function part) {
  printf(",\n  \"%s\": {", name);
  int64_t bytes = 0;
  for (int i = 0; part(solver, i, &bytes); i++) {
    printf("%s\n    \"%s\": %lld", i ? "," : "", part(solver, i, NULL), (long long)bytes);
  }
  fputs("\n  }", stdout);
}

static void print_json(const struct job *job, int64_t total, bool fits) {
  const rec_device_plan *device = rec_plan_device(job->solver);
  print_json_shape(job);
  if (job->has_tables) {
    print_json_placement(job);
  }
  printf(",\n  \"backend\": \"%s\",\n  \"host_bytes\": %lld,\n  \"device_bytes\": %lld,\n  "
         "\"fits\": %s",
         device ? "cuda" : "cpu", (long long)total, device ? (long long)device->bytes : 0,
         fits ? "true" : "false");
  printf(",\n  \"precision\": \"%s\"", rec_report_text(job->solver, "planned_precision"));
  printf(",\n  \"host_bytes_if_hard\": %lld", (long long)rec_private.bytes_if_hard(job->solver));
  print_json_parts(job->solver, "parts", rec_plan_part);
  if (device) {
    printf(",\n  \"least_device_bytes\": %lld,\n  \"streamed_bytes\": %lld,\n  \"batches\": "
           "%lld,\n  \"work_area_is_estimate\": %s",
           (long long)device->least_bytes, (long long)device->streamed_bytes,
           (long long)device->batches, device->work_area_is_estimate ? "true" : "false");
    printf(",\n  \"point_bytes\": %lld", (long long)device->point_bytes);
    print_json_parts(job->solver, "device_parts", rec_plan_device_part);
  }
  puts("\n}");
}

static bool exceeds(const rec_solver *solver, const char *budget, int64_t bytes) {
  int64_t allowed = 0;
  return parse_size(rec_get(solver, budget), &allowed) && bytes > allowed;
}

rec_status command_plan(struct job *job) {
  int64_t total = 0;
  const rec_status status = rec_plan(job->solver, &total);
  if (status != REC_OK && status != REC_NO_MEMORY) {
    return status;
  }
  if (job->arguments->flag[FLAG_JSON]) {
    print_json(job, total, status == REC_OK);
  } else {
    print_table(job, total);
  }
  /* Within the budgets that were named, the plan may be for another machine. */
  const rec_device_plan *device = rec_plan_device(job->solver);
  if (status == REC_OK || exceeds(job->solver, "max-memory", total) ||
      (device && exceeds(job->solver, "max-device-memory", device->bytes))) {
    return status;
  }
  fflush(stdout);
  if (is_first_process()) {
    fprintf(stderr, "note: here, %s\n", rec_error());
  }
  return REC_OK;
}
