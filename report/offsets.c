#include "report/offsets.h"

#include "engine/basic_kernels.h"
#include "inference/inference_kernels.h"
#include "model/joint/evaluation.h"
#include "model/joint/kernels.h"

/* An offset is worth a note at this many standard errors, if it is this share of the noise too. */
static const double sure_of_offset = 6;
static const double least_share = 0.25;

/* The search costs transforms, so it waits for a fitted noise or this misfit per observed cell. */
static const double suspect_misfit = 1.1;

static void check_channel(struct report *report, const struct joint *joint, int index) {
  const struct data_set *set = joint->channels[index].set;
  const struct term *term = &joint->channels[index].term;
  const int component = component_of_channel(joint, index);
  const double variance = term->observation.tally[CELL_OBSERVED] / term->observation.tally[SUM_W];
  struct engine *engine = engine_of_joint(joint);
  struct vector *modes = part_of(joint->modes[0], 0);
  struct load_weighted_misfit_sums sums;
  struct split_off_mean_sums split;
  const struct vector *room = room_for_channel(set, component);
  const struct call *call =
      CALL(load_weighted_misfit, &sums, term->data, room, term->noise, 1, variance);
  set_predict(set, false, joint->x, room_for(set).parts);
  if (set->at_points) { /* spreading keeps their sum */
    const struct vector *cells = part_of(joint->cells, 0);
    engine_sweep_through(engine, call, room);
    points_spread(&set->at_points->points.places, room, cells, (struct weighting){0});
    engine_load(engine, CALL(copy_in, NULL, cells));
  } else {
    engine_load(engine, call);
  }
  engine_modes(engine, ANALYSE, CALL(copy_modes_out, NULL, modes));
  engine_sweep(engine, CALL(split_off_mean, &split, modes));
  const double offset = split.zero_mode * sqrt((double)engine->grid->cells) / sums.weights;
  const double error = sqrt(sums.noise) / sums.weights;
  if (!isgreater(fabs(offset), fmax(sure_of_offset * error, least_share * sqrt(variance)))) {
    return;
  }
  char *note = report_new_note(report);
  append(note, NOTE_BYTES, set->layout.channels > 1 ? "component %d" : "the level", component + 1);
  append(note, NOTE_BYTES,
         "%s is off the model by %+.3g on average, which passes for noise and spoils the field; %s",
         naming_set(report, (int)(set - joint->sets)).text, offset * set->units.data_unit,
         set->layout.channels > 1 ? "this response cannot make a constant, so subtract it"
                                  : "subtract any zero level, such as the sky, from each set, and "
                                    "check --bias and --mean");
}

void warn_of_offsets(struct report *report, const struct joint *joint) {
  for (int i = 0; i < joint->channel_count; i++) {
    const struct channel *channel = &joint->channels[i];
    const int set = (int)(channel->set - joint->sets);
    const double observed = channel->term.observation.tally[CELL_OBSERVED];
    const bool is_suspect = !isnan(report->of_set.sigma[set]) ||
                            !isnan(report->of_set.noise_factor[set]) ||
                            channel->deviance > suspect_misfit * observed;
    if (is_suspect && observed > 0 && report->stop == REC_STOP_CONVERGED &&
        channel->term.likelihood == GAUSSIAN && !channel->set->callers_operator) {
      check_channel(report, joint, i);
    }
  }
}
