#include "api/chains.h"

#include "inference/mcmc/start.h"
#include "inference/mcmc/turns.h"
#include "report/chains.h"

#include <omp.h>

void chains_keep_maximum(rec_solver *solver) {
  keep_maximum(&solver->assembly.sampler);
  moments_keep_maximum(&solver->assembly.moments);
}

rec_status chains_begin(rec_solver *solver, const struct controls *controls) {
  struct assembly *assembly = &solver->assembly;
  struct problem *problem = &solver->request.problem;
  struct sampler *sampler = &assembly->sampler;
  struct report *report = &solver->report;
  const struct estimate *estimate = &assembly->estimate;
  sampler_begin(sampler, estimate, problem, assembly->layout.mcmc.chains,
                (struct draw){estimate->seed, .kind = DRAW_SAMPLE},
                solver->request.options.step_error);
  sampler->gradients = estimate->gradients;
  const bool resumes = checkpoint_holds(&solver->checkpoint, PART_SAMPLES);
  TRY(resumes ? REC_OK : draw_starts(sampler, &assembly->sampling, controls, &report->stop));
  report->converged = report->stop == REC_STOP_CONVERGED;

  mark_fits_of_noise(problem, estimate->of_noise);
  const rec_status status = posterior_read(&assembly->posterior); /* which the draws have lost */
  mark_fits_of_noise(problem, false);
  TRY(status);
  for (int chain = 0; chain < sampler->trace.chains && !resumes; chain++) {
    sampler_start_chain(sampler, chain, sampler->velocity);
  }
  moments_begin(&assembly->moments);
  restores(controls->checkpointer, PART_SAMPLES);
  TRY(checkpointer_status(controls->checkpointer));
  report->seconds = omp_get_wtime() - solver->start_time;
  return failure_status(&assembly->workspace.callers_failure);
}

static void report_samples(rec_solver *solver) {
  struct assembly *assembly = &solver->assembly;
  report_chains(&solver->report, &assembly->sampler);
  estimate_from_trace(&assembly->estimate, &assembly->sampler.trace);
  report_fitted_numbers(&solver->report, &assembly->estimate);
}

rec_status chains_draw(rec_solver *solver, const struct controls *controls) {
  struct assembly *assembly = &solver->assembly;
  struct sampler *sampler = &assembly->sampler;
  struct report *report = &solver->report;
  const int64_t earlier = assembly->sampling.count;
  if (earlier == assembly->layout.mcmc.samples) {
    return BAD_INPUT("the chains have drawn the %lld samples that were planned; raise the option "
                     "\"samples\", and solve again",
                     (long long)earlier);
  }
  const double start = omp_get_wtime();
  struct trajectory trajectory;
  const rec_stop stop = take_turn(sampler, controls, &trajectory);
  TRY(failure_status(&assembly->workspace.callers_failure));
  TRY(checkpointer_status(controls->checkpointer));
  solver->has_sample = stop == REC_STOP_NONE;
  if (solver->has_sample) {
    moments_add(&assembly->moments);
    sampler_rest(sampler, &trajectory);
    TRY(controls->checkpointer ? checkpoint_keep_sample(&solver->checkpoint, earlier) : REC_OK);
  }
  report->samples = (double)assembly->sampling.count;
  report->approximate = 0;
  report->gradients = (double)sampler->gradients;
  report->seconds += omp_get_wtime() - start;
  report->ffts = (double)assembly->workspace.engine.ffts;
  if (stop == REC_STOP_NONE && assembly->sampling.count < assembly->layout.mcmc.samples) {
    return REC_OK;
  }
  if (assembly->sampling.count > 0) {
    report_samples(solver);
  }
  if (stop == REC_STOP_NONE) {
    return judge_chains(report, sampler);
  }
  report->stop = stop;
  report->converged = 0;
  return FAIL(REC_STOPPED_EARLY, "cancelled after %lld samples", (long long)earlier);
}
