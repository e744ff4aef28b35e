#include "setup/survey.h"

#include "model/points/sky.h"

#include <stdlib.h>
#include <string.h>

/* The share that is filled is that of about this many bins at most, which would hold so many of the
 * sampled rows each if those filled the box evenly. */
enum { MOST_BINS = 4096, ROWS_IN_A_BIN = 8, MOST_SAMPLED = MOST_BINS * ROWS_IN_A_BIN };

/* The tangent of 60 degrees, where the plane stretches the sky fourfold. */
static const double furthest_on_plane = 1.732;

static rec_status add_directions(void *context, const struct positions *block) {
  double *sum = context;
  for (int64_t i = 0; i < block->count; i++) {
    double direction[3] = {0};
    if (!isnan(block->along[0][i])) {
      sky_direction(block->along[0][i], block->along[1][i], direction);
    }
    for (int axis = 0; axis < 3; axis++) {
      sum[axis] += direction[axis];
    }
  }
  return REC_OK;
}

rec_status find_centre(const struct request *request, double *centre) {
  static const double per_degree = 1e4; /* it is rounded, to be short to write */
  centre[0] = centre[1] = NAN;
  for (const struct request *set = request; set && request->window.ndim == 2; set = set->next_set) {
    for (const struct point_table *table = set->problem.tables;
         table < set->problem.tables + TABLE_KINDS; table++) {
      if (table->rows > 0 && table->is_sky) {
        double sum[3] = {0};
        TRY(visit_positions(table, NULL, add_directions, sum));
        const double ra = atan2(sum[1], sum[2]) * 180 / M_PI;
        centre[0] = round(per_degree * (ra < 0 ? ra + 360 : ra)) / per_degree;
        centre[1] =
            round(per_degree * atan2(sum[0], hypot(sum[1], sum[2])) * 180 / M_PI) / per_degree;
        return REC_OK;
      }
    }
  }
  return REC_OK;
}

struct surveying {
  struct survey *survey;
  const struct point_table *table;
  int ndim;
  int64_t stride; /* between the rows that are sampled; 0 for none */
  int sampled;
  double sample[MOST_SAMPLED][3];
};

static rec_status survey_block(void *context, const struct positions *block) {
  struct surveying *own = context;
  struct survey *survey = own->survey;
  for (int64_t i = 0; i < block->count; i++) {
    if (isnan(block->along[0][i])) {
      continue;
    }
    if (own->table->is_sky && own->ndim == 2 &&
        hypot(block->along[0][i], block->along[1][i]) > furthest_on_plane) {
      return BAD_INPUT("row %lld of %s lies over 60 degrees from the centre, too far for a tangent "
                       "plane; solve the sky in patches, each with --centre and --box",
                       (long long)block->first + i + 1, own->table->label);
    }
    const bool is_sampled = own->stride > 0 && survey->rows++ % own->stride == 0;
    for (int axis = 0; axis < own->ndim; axis++) {
      const double along = block->along[axis][i];
      survey->low[axis] = along < survey->low[axis] ? along : survey->low[axis];
      survey->high[axis] = along > survey->high[axis] ? along : survey->high[axis];
      if (is_sampled) {
        own->sample[own->sampled][axis] = along;
      }
    }
    own->sampled += is_sampled;
  }
  return REC_OK;
}

static double find_filled_share(const struct surveying *own) {
  const struct survey *survey = own->survey;
  const int side = (int)fmax(pow((double)own->sampled / ROWS_IN_A_BIN, 1.0 / own->ndim), 1);
  bool is_filled[MOST_BINS] = {false};
  int filled = 0;
  for (int i = 0; i < own->sampled; i++) {
    int bin = 0;
    for (int axis = 0; axis < own->ndim; axis++) {
      const double extent = survey->high[axis] - survey->low[axis];
      const double share = extent > 0 ? (own->sample[i][axis] - survey->low[axis]) / extent : 0;
      bin = bin * side + (int)fmin(share * side, side - 1);
    }
    filled += !is_filled[bin];
    is_filled[bin] = true;
  }
  return filled / pow(side, own->ndim);
}

static const struct point_table *main_table(const struct request *set) {
  return &set->problem
              .tables[has_table(&set->problem, TABLE_POINTS) ? TABLE_POINTS : TABLE_CATALOGUE];
}

static rec_status survey_sets(const struct request *request, struct surveying *own) {
  const struct point_frame frame = frame_of(&request->options);
  const struct point_table *longest = main_table(own->survey->longest);
  for (const struct request *set = request; set; set = set->next_set) {
    for (int kind = 0; kind < TABLE_KINDS; kind++) {
      own->table = &set->problem.tables[kind];
      own->stride = own->table == longest ? divide_up(longest->rows, MOST_SAMPLED) : 0;
      TRY(own->table->rows > 0 ? visit_positions(own->table, &frame, survey_block, own) : REC_OK);
    }
  }
  if (own->sampled == 0) {
    return BAD_INPUT("%s has no row with a position to choose a grid from; check the columns, or "
                     "give the shape, the box and the origin",
                     longest->label);
  }
  own->survey->filled_share = find_filled_share(own);
  return REC_OK;
}

rec_status survey_tables(const struct request *request, struct survey *survey) {
  *survey = (struct survey){
      {INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, .longest = request};
  for (const struct request *set = request->next_set; set; set = set->next_set) {
    survey->longest =
        main_table(set)->rows > main_table(survey->longest)->rows ? set : survey->longest;
  }
  struct surveying *own = calloc(1, sizeof *own);
  if (!own) {
    return NO_MEMORY("a sample of the points");
  }
  own->survey = survey;
  own->ndim = request->window.ndim;
  const rec_status status = survey_sets(request, own);
  free(own);
  return status;
}
