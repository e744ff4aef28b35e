/* The memory plan, as the caller sees it. */
#include "api/prepare.h"

rec_status rec_plan(rec_solver *solver, int64_t *bytes) {
  REQUIRE(solver);
  REQUIRE(bytes);
  const rec_status status = plan_run(solver, TO_PLAN);
  *bytes = solver->plan.host.bytes;
  return status;
}

static const char *name_and_size_of(const struct plan *plan, int index, int64_t *bytes) {
  if (index < 0 || index >= plan->parts) {
    return NULL;
  }
  if (bytes) {
    *bytes = plan->part[index].bytes;
  }
  return plan->part[index].name;
}

const char *rec_plan_part(const rec_solver *solver, int index, int64_t *bytes) {
  return solver ? name_and_size_of(&solver->plan.host, index, bytes) : NULL;
}

const char *rec_plan_device_part(const rec_solver *solver, int index, int64_t *bytes) {
  return solver ? name_and_size_of(&solver->plan.device, index, bytes) : NULL;
}

const rec_device_plan *rec_plan_device(rec_solver *solver) {
  if (!solver || !solver->plan.layout.engine.gpu) {
    return NULL;
  }
  solver->plan.public.least_bytes = least_device_bytes(&solver->request, solver->plan.layout);
  return &solver->plan.public;
}
