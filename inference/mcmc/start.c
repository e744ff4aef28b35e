#include "inference/mcmc/start.h"

#include "engine/vector_algebra.h"
#include "model/joint/joint.h"

/* The warm-up mends whatever a rough solve leaves. */
static const double rough_tolerance = 0.03;
enum { MOST_ROUGH_ITERATIONS = 100 };

void keep_maximum(const struct sampler *sampler) {
  const struct posterior *posterior = sampler->potential.posterior;
  if (posterior->joint) {
    vector_copy(engine_of_posterior(posterior), posterior->joint->x, sampler->velocity);
  } else {
    posterior_whiten(posterior, posterior->field, part_of(sampler->velocity, 0));
  }
}

/* Of the sample that was just drawn. A joint posterior's x holds the reconstruction of its draw. */
static void whiten_sample(const struct sampler *sampler, const struct sampling *sampling,
                          struct vector *w) {
  const struct posterior *posterior = sampler->potential.posterior;
  struct engine *engine = engine_of_posterior(posterior);
  if (!posterior->joint) {
    posterior_whiten(posterior, sampling->draw, part_of(w, 0));
    return;
  }
  draw_latent_fields(posterior, (struct draw){sampling->seed, DRAW_SAMPLE, sampling->count - 1}, w);
  vector_add(engine, w, -1, posterior->joint->x, w);
  vector_add(engine, w, 1, sampler->velocity, w);
}

rec_status draw_starts(struct sampler *sampler, struct sampling *sampling,
                       const struct controls *controls, rec_stop *stop) {
  struct controls rough = *controls;
  rough.tolerance = fmax(rough.tolerance, rough_tolerance);
  rough.max_iterations = least(rough.max_iterations, MOST_ROUGH_ITERATIONS);
  rough.checkpointer = NULL;
  for (int chain = 0; chain < sampler->trace.chains; chain++) {
    struct vector *start = sampler->resting[chain][AT_SAMPLE];
    const bool goes_on = *stop != REC_STOP_CANCELLED && *stop != REC_STOP_FAILED;
    const int64_t earlier = sampling->count;
    rec_stop of_draw = REC_STOP_NONE;
    TRY(goes_on ? sampling_next(sampling, &rough, &of_draw) : REC_OK);
    *stop = of_draw == REC_STOP_CANCELLED ? of_draw : *stop;
    if (sampling->count > earlier) {
      whiten_sample(sampler, sampling, start);
    } else {
      vector_copy(engine_of_posterior(&sampling->tangent), sampler->velocity, start);
    }
  }
  return REC_OK;
}
