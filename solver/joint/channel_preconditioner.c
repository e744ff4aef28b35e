#include "solver/joint/channel_preconditioner.h"

#include "engine/vector_algebra.h"
#include "solver/cg/preconditioner.h"
#include "solver/joint/strip_inverse.h"

struct channel_preconditioner {
  struct dual_preconditioner preconditioner;
  const struct joint *joint;
  struct preconditioner *of_channel;
  struct mode_matrix inverse;
};

/* For each channel, over the modes where it has a signal C. */
enum { OF_MODES, OF_LOGS, OF_FOURTH_POWERS, SUMS_OF_A_CHANNEL };

static bool is_complex(const struct joint *joint) {
  bool is = false;
  for (int i = 0; i < joint->set_count; i++) {
    is |= joint->sets[i].layout.response_parts != REAL_PART;
  }
  return is;
}

struct covariance {
  const struct joint *joint;
  double noise[MOST_LATENTS];
};

/* (row, column) += the covariance of two channels. */
static void add_covariance(const struct joint *joint, const struct matrix_strip *responses,
                           const int *channels, struct matrix_strip matrix, int row, int column,
                           int64_t count) {
  for (int latent = 0; latent < joint->latents; latent++) {
    struct strip_entry entries[2];
    for (int i = 0; i < 2; i++) {
      const struct data_set *set = joint->channels[channels[i]].set;
      entries[i] = strip_entry_of(&set->response, responses[set - joint->sets],
                                  component_of_channel(joint, channels[i]), latent);
    }
    strip_add_product(matrix, row, column, 1, NULL, entries[0], entries[1], count);
  }
}

static void measure_strip(const void *context, const struct strip *strip,
                          const struct matrix_strip *matrices, double *sums) {
  const struct joint *joint = ((const struct covariance *)context)->joint;
  for (int i = 0; i < joint->channel_count; i++, sums += SUMS_OF_A_CHANNEL) {
    double signal[2 * STRIP_ENTRIES] = {0};
    double logs[STRIP_ENTRIES];
    add_covariance(joint, matrices, (const int[]){i, i},
                   (struct matrix_strip){1, STRIP_ENTRIES, signal}, 0, 0, strip->count);
    for (int64_t j = 0; j < strip->count; j++) {
      logs[j] = signal[j] > 0 ? signal[j] : 1;
    }
    engine_of_joint(joint)->double_loops->logs(strip->count, logs);
    for (int64_t j = 0; j < strip->count; j++) {
      sums[OF_MODES] += signal[j] > 0 ? strip->copies[j] : 0;
      sums[OF_LOGS] += strip->copies[j] * logs[j];
      sums[OF_FOURTH_POWERS] += signal[j] * signal[j] * signal[j] * signal[j];
    }
  }
}

static void invert_strip(const void *context, const struct strip *strip,
                         const struct matrix_strip *matrices, MAYBE_UNUSED double *sums) {
  const struct covariance *own = context;
  const struct joint *joint = own->joint;
  const struct matrix_strip total = matrices[joint->set_count];
  strip_clear(total, joint->channel_count, strip->count);
  for (int row = 0; row < joint->channel_count; row++) {
    for (int64_t j = 0; j < strip->count; j++) {
      real_parts(total, row, row)[j] = own->noise[row];
    }
    for (int column = 0; column <= row; column++) {
      add_covariance(joint, matrices, (const int[]){row, column}, total, row, column, strip->count);
    }
  }
  strip_invert(total, joint->channel_count, is_complex(joint), strip->count);
}

/* The geometric mean stands for the median, and a sum of fourth powers for the largest. */
static void build(struct dual_preconditioner *self) {
  struct channel_preconditioner *own = (struct channel_preconditioner *)self;
  const struct joint *joint = own->joint;
  struct covariance covariance = {.joint = joint};
  struct matrix_pass pass = {.count = joint->set_count,
                             .read_count = joint->set_count,
                             .function = measure_strip,
                             .context = &covariance};
  for (int i = 0; i < joint->set_count; i++) {
    pass.matrices[i] = &joint->sets[i].response;
  }
  double sums[MOST_LATENTS][SUMS_OF_A_CHANNEL] = {{0}};
  (void)run_matrix_pass(&joint->room, &pass, (double *)sums,
                        joint->channel_count * SUMS_OF_A_CHANNEL);
  for (int i = 0; i < joint->channel_count; i++) {
    const struct term *term = &joint->channels[i].term;
    const double median = exp(sums[i][OF_LOGS] / fmax(sums[i][OF_MODES], 1));
    const struct prior signal = {.largest_signal =
                                     fmax(pow(sums[i][OF_FOURTH_POWERS], 0.25), median),
                                 .median_signal = median};
    covariance.noise[i] = preconditioner_build_one_zone(&own->of_channel[i], &signal, term->noise,
                                                        &term->noise_range);
  }
  pass.matrices[pass.count++] = &own->inverse;
  pass.function = invert_strip;
  (void)run_matrix_pass(&joint->room, &pass, NULL, 0);
}

static double begin(const struct dual_preconditioner *self, const struct vector *residual,
                    const double *shifts) {
  const struct channel_preconditioner *own = (const struct channel_preconditioner *)self;
  const struct joint *joint = own->joint;
  struct engine *engine = engine_of_joint(joint);
  struct vector filled = stack_of(joint->modes[0]->parts, joint->channel_count);
  struct vector solved = stack_of(joint->modes[1]->parts, joint->channel_count);
  double r_z = 0;
  for (int i = 0; i < joint->channel_count; i++) {
    r_z += preconditioner_load(&own->of_channel[i], part_of(residual, i), shifts[i]);
    engine_modes(engine, ANALYSE, CALL(copy_modes_out, NULL, part_of(&filled, i)));
  }
  mode_matrix_apply(&own->inverse, &filled, &solved);
  return r_z + vector_dot(engine, &filled, &solved);
}

static void finish(const struct dual_preconditioner *self, const struct vector *residual,
                   const double *shifts, double keep, const struct vector *direction,
                   double *sums) {
  const struct channel_preconditioner *own = (const struct channel_preconditioner *)self;
  const struct joint *joint = own->joint;
  for (int i = 0; i < joint->channel_count; i++) {
    struct complete_direction_sums cells;
    engine_modes(engine_of_joint(joint), SYNTHESISE,
                 CALL(copy_modes_in, NULL, part_of(joint->modes[1], i)));
    preconditioner_finish(&own->of_channel[i], part_of(residual, i), shifts[i], keep,
                          part_of(direction, i), engine_store, &cells);
    sums[i] = cells.p;
  }
}

struct dual_preconditioner *channel_preconditioner_plan(const struct joint *joint) {
  struct workspace *workspace = joint->workspace;
  struct channel_preconditioner *own = workspace_state(workspace, sizeof *own);
  own->preconditioner = (struct dual_preconditioner){build, begin, finish};
  own->joint = joint;
  own->of_channel =
      workspace_state(workspace, sizeof *own->of_channel * (size_t)joint->channel_count);
  for (int i = 0; i < joint->channel_count; i++) {
    preconditioner_plan(&own->of_channel[i], workspace);
  }
  own->inverse = mode_matrix_plan_hermitian(workspace, "preconditioner", joint->channel_count,
                                            is_complex(joint), NULL);
  return &own->preconditioner;
}
