#include "model/joint/at_points.h"

#include "engine/basic_kernels.h"
#include "model/joint/kernels.h"

/* The data always have a column. One noise or mask may serve all channels, or be a number. */
static bool has_column(const struct problem *problem, enum input input, int channel) {
  const enum source_kind kind = source_of(problem, input, channel).kind;
  return input == INPUT_DATA || ((kind == SOURCE_ARRAY || kind == SOURCE_READER) &&
                                 (channel == 0 || problem->is_numbered[input]));
}

/* They lie channel by channel. */
static int columns_before(const struct problem *problem, enum input input, int channel) {
  int count = 0;
  for (int i = 0; i < channel * INPUT_INITIAL + (int)input; i++) {
    count += has_column(problem, (enum input)(i % INPUT_INITIAL), i / INPUT_INITIAL);
  }
  return count;
}

int count_point_columns(const struct problem *problem, int channels) {
  return columns_before(problem, INPUT_DATA, channels);
}

struct source sorted_source(const struct problem *problem, enum input input, int channel) {
  const struct point_set *points = problem->points;
  const int own = problem->is_numbered[input] ? channel : 0;
  struct source source = source_of(problem, input, own);
  if (has_column(problem, input, own)) {
    source.kind = SOURCE_ARRAY;
    source.array = (struct array){(char *)points->columns[columns_before(problem, input, own)],
                                  REC_FLOAT64,
                                  {sizeof(double)}};
  }
  source.flat_length = points->places.extent.whole;
  source.flat_first = -points->places.extent.first;
  return source;
}

static rec_status read_measured(struct data_set *set, struct problem *problem) {
  const struct point_table *table = &problem->tables[TABLE_POINTS];
  struct point_set *points = &set->at_points->points;
  struct source sources[MOST_POINT_COLUMNS];
  const struct source *columns[MOST_POINT_COLUMNS + 1] = {0};
  for (int i = 0, count = 0; i < set->layout.channels * INPUT_INITIAL; i++) {
    if (has_column(problem, (enum input)(i % INPUT_INITIAL), i / INPUT_INITIAL)) {
      sources[count] = source_of(problem, (enum input)(i % INPUT_INITIAL), i / INPUT_INITIAL);
      columns[count] = &sources[count];
      count++;
    }
  }
  TRY(point_set_read(points, table, &problem->frame, columns));
  if (points->places.extent.whole == 0) {
    return BAD_INPUT(
        "%s has no point in the box: %.0f lie outside it, and %.0f have no position; "
        "check the columns and their order, or correct or leave out --box and --origin",
        table->label, points->counts.outside, points->counts.without_position);
  }
  interpolation_aim(set->at_points, &problem->model);
  problem->points = points;
  return REC_OK;
}

rec_status set_read_points(struct data_set *set, struct problem *problem) {
  TRY(set->at_points ? read_measured(set, problem) : REC_OK);
  if (set->at_targets) {
    TRY(point_set_read(&set->at_targets->points, &problem->tables[TABLE_TARGETS], &problem->frame,
                       (const struct source *[]){NULL}));
    interpolation_aim(set->at_targets, &problem->model);
  }
  return REC_OK;
}

/* From weights to variances, with their tally. */
static void invert_weights(struct term *term, double factor) {
  struct workspace *workspace = term->chain.workspace;
  double *tally = memset(term->observation.tally, 0, sizeof term->observation.tally);
  double *values = workspace->blocks[0];
  for (struct block block = {0}; grid_next_block(&workspace->grid, &block);) {
    (void)engine_read(&workspace->engine, term->noise, block.offset, block.cells, values);
    for (int64_t i = 0; i < block.cells; i++) {
      const double weight = factor * values[i];
      values[i] = weight > 1 / MOST_VARIANCE ? 1 / weight : 0;
      tally[CELL_OBSERVED] += values[i] > 0;
      tally[SUM_W] += weight;
      tally[SUM_W_W] += weight * weight;
      raise_to(&tally[MOST_W], weight);
      raise_to(&tally[MOST_NOISE], values[i]);
    }
    engine_write(&workspace->engine, term->noise, block.offset, block.cells, values);
  }
  engine_reduce(&workspace->engine, tally, TALLY_COUNT, TALLY_FIRST_MAXIMUM);
}

/* A radial sight shares its weight evenly among the components. */
const struct term *term_on_grid(const struct data_set *set, int component) {
  const int own = component % set->layout.channels;
  struct channel *channel = &set->joint->channels[set->first_channel + own];
  if (!set->at_points) {
    return &channel->term;
  }
  struct term *term = channel->on_grid;
  if (!channel->is_on_grid) {
    struct engine *engine = engine_of_joint(set->joint);
    struct vector *weights = part_of(set->at_points->values, own);
    engine_sweep(engine, CALL(set_constant, NULL, weights, 1));
    engine_sweep(engine, CALL(weigh_cells, NULL, channel->term.noise, weights));
    points_spread(&set->at_points->points.places, weights, term->noise, (struct weighting){0});
    invert_weights(term, (double)set->layout.channels / set->layout.components);
    term->noise_range = channel->term.noise_range;
    channel->is_on_grid = true;
  }
  return term;
}

void share_passed_to_grid(const struct data_set *set, const struct strip_waves *waves,
                          int64_t count, double *shares) {
  const struct grid *grid = &set->joint->workspace->grid;
  for (int64_t j = 0; j < count; j++) {
    shares[j] = 1;
  }
  for (int axis = 0; set->at_points && axis < grid->ndim; axis++) {
    const double cell = grid->box[axis] / (double)grid->shape[axis];
    for (int64_t j = 0; j < count; j++) {
      shares[j] *= (2 + cos(waves->k[axis][j] * cell)) / 3;
    }
  }
}
