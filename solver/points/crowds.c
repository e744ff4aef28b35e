#include "solver/points/crowds.h"

#include "engine/basic_kernels.h"
#include "engine/vector_algebra.h"
#include "model/joint/evaluation.h"

/* With fewer for each cell, of a map and of a cube, the bands save little for their memory. */
static const int64_t least_points[] = {1, 3};

static bool is_crowded(const struct data_set *set) {
  const struct workspace *workspace = set->joint->workspace;
  const struct grid *grid = &workspace->grid;
  return set->at_points && set->at_points->sight != SIGHT_RADIAL && is_stationary(set) &&
         !workspace->engine.settings.gpu &&
         set->layout.points.rows > least_points[grid->n[1] > 1] * grid->cells;
}

void crowds_plan(struct crowds *crowds, const struct joint *joint) {
  struct workspace *workspace = joint->workspace;
  *crowds = (struct crowds){.joint = joint};
  for (int i = 0; i < joint->set_count; i++) {
    const struct data_set *set = &joint->sets[i];
    if (!is_crowded(set)) {
      continue;
    }
    struct banded_matrix *matrices = crowds->of_set[i].of_channel =
        workspace_state(workspace, sizeof *matrices * (size_t)set->layout.channels);
    for (int channel = 0; channel < set->layout.channels; channel++) {
      matrices[channel] = banded_plan(workspace, &set->at_points->points.places);
    }
    if (!crowds->image) {
      crowds->image = workspace_vector(workspace, "prediction", VECTOR_CELLS);
    }
  }
}

/* A turn of the components drops out only if they have the same noise. */
void crowds_build(struct crowds *crowds) {
  const struct joint *joint = crowds->joint;
  for (int i = 0; i < joint->set_count; i++) {
    struct crowd *crowd = &crowds->of_set[i];
    const struct data_set *set = &joint->sets[i];
    const struct channel *channels = &joint->channels[set->first_channel];
    crowd->shares_first = true;
    for (int j = 1; j < set->layout.channels; j++) {
      crowd->shares_first &= channels[j].term.noise_range.hash == channels->term.noise_range.hash;
    }
    crowd->is_built =
        crowd->of_channel && (crowd->shares_first || set->at_points->sight == SIGHT_PLAIN);
    for (int j = 0; crowd->is_built && j < (crowd->shares_first ? 1 : set->layout.channels); j++) {
      banded_build(&crowd->of_channel[j], channels[j].term.noise);
    }
  }
}

static double add_crowd(const struct crowds *crowds, const struct data_set *set,
                        const struct vector *p, const struct vector *total) {
  const struct crowd *crowd = &crowds->of_set[set - crowds->joint->sets];
  struct engine *engine = engine_of_joint(set->joint);
  struct vector *cells = part_of(set->joint->cells, 0);
  double curvature = 0;
  for (int row = 0; row < set->response.rows; row++) {
    mode_matrix_synthesise(&set->response, row, p);
    engine_store(engine, CALL(copy_out, NULL, cells));
    banded_apply(&crowd->of_channel[crowd->shares_first ? 0 : row], cells, crowds->image);
    curvature += vector_dot(engine, cells, crowds->image);
    engine_load(engine, CALL(copy_in, NULL, crowds->image));
    mode_matrix_analyse(&set->response, row, total);
  }
  return curvature;
}

double crowds_add_curvature(const struct crowds *crowds, const struct vector *p,
                            const struct vector *total) {
  double curvature = 0;
  for (int i = 0; i < crowds->joint->set_count; i++) {
    const struct data_set *set = &crowds->joint->sets[i];
    curvature += crowds->of_set[i].is_built ? add_crowd(crowds, set, p, total)
                                            : set_add_curvature(set, p, total);
  }
  return curvature;
}
