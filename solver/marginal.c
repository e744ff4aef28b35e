#include "solver/marginal.h"

#include "solver/sampling.h"
#include "solver/simulate.h"

#include <omp.h>

enum { MOST_STEPS = 2000 };

/* Leaves K^-1 residual in `solution`. The gain in the last few steps stands for what is left. */
static void solve_to(struct marginal *marginal, bool resume, double accuracy,
                     double relative_accuracy) {
  struct state *state = marginal->state;
  struct engine *engine = &state->workspace.engine;
  data_space_method.start(state, resume);
  struct keeper *keeper = marginal->controls->keeper;
  marginal->steps = 0;
  restores(keeper, PART_FIT_SOLVE);
  marginal->is_cancelled |= has_failed(keeper);
  while (marginal->steps < MOST_STEPS && !marginal->is_cancelled) {
    const double dual = state->data_space.dual;
    double *oldest = &marginal->duals[marginal->steps % DUALS_KEPT];
    const double left =
        fmin(state->now.gap, marginal->steps >= DUALS_KEPT ? dual - *oldest : INFINITY);
    *oldest = dual;
    marginal->steps++;
    if (left <= accuracy + relative_accuracy * dual ||
        data_space_method.iterate(state) != STEP_TAKEN) {
      return;
    }
    marginal->progress = (rec_progress){marginal->progress.iteration + 1,
                                        engine->ffts,
                                        omp_get_wtime() - marginal->controls->start_time,
                                        state->now.chi2,
                                        state->now.gap,
                                        INFINITY,
                                        REC_PHASE_FIT,
                                        0};
    marginal->is_cancelled = is_cancelled(engine, marginal->controls, &marginal->progress);
    if (keeper) {
      keeper->keep(keeper, REC_PHASE_FIT, marginal->is_cancelled);
      marginal->is_cancelled |= has_failed(keeper);
    }
  }
  marginal->round.fell_short |= !marginal->is_cancelled;
}

/* Number 0 is the data, and the rest are the probes. The first few start from their last answers.
 */
static void solve_number(struct marginal *marginal, int number, double accuracy) {
  struct workspace *workspace = &marginal->state->workspace;
  const bool resume = number < marginal->solved_before;
  if (resume) {
    workspace_copy(workspace, &workspace->kept_solutions[number], &workspace->solution);
  }
  solve_to(marginal, resume, accuracy, 0);
  if (number < MOST_KEPT_SOLUTIONS) {
    workspace_copy(workspace, &workspace->solution, &workspace->kept_solutions[number]);
    marginal->solved_before += !resume;
  }
}

/* With C^(1/2) K^-1 residual in binned[1]. */
static void solve_by_bands(struct marginal *marginal, int number, double accuracy,
                           struct band_sums *sums) {
  struct workspace *workspace = &marginal->state->workspace;
  solve_number(marginal, number, accuracy);
  bands_take(workspace, &workspace->solution, true, 1);
  bands_add(workspace, &marginal->nodes, sums);
}

static bool fits_signal(const struct marginal *marginal) {
  return marginal->unknown_of[0] != NOT_FITTED;
}

/* The data become C^(1/2) times one of `binned`. */
static void observe_modes(struct state *state, int which) {
  struct workspace *workspace = &state->workspace;
  const struct vector *modes = &workspace->binned[which];
  engine_modes(&workspace->engine, SYNTHESISE,
               &(struct call){KERNEL_colour, .source = modes, .solution = modes,
                              .response = &workspace->response},
               NULL);
  engine_store(&workspace->engine, &(struct call){KERNEL_copy_out, .target = &workspace->residual},
               NULL);
  make_data(state, &workspace->residual, 0, 0);
}

/* The data become N y. Returns y' N y. */
static double observe_noise(struct state *state, struct vector *y) {
  struct workspace *workspace = &state->workspace;
  workspace_copy(workspace, y, &workspace->direction);
  workspace_zero(workspace, &workspace->residual);
  make_data(state, &workspace->residual, 0, 1);
  return state->observation.tally[SUM_W_D_D];
}

static void add_pair(struct matrix *matrix, int i, int j, double value) {
  if (i != NOT_FITTED && j != NOT_FITTED) {
    matrix->at[i][j] += value / 2;
    matrix->at[j][i] += value / 2;
  }
}

/* A band's z' G z is scaled by its z' z, which removes the scatter that G's diagonal would give. */
static void assemble(const struct marginal *marginal, const struct band_sums *data,
                     const struct band_sums *probed, int probes, struct slopes *slopes) {
  const int noise = marginal->unknown_of_noise;
  double off_diagonal[MOST_ROWS] = {0};
  double whole[MOST_ROWS] = {0};
  *slopes = (struct slopes){0};
  for (int node = 0; node < marginal->nodes.count; node++) {
    const int own = marginal->unknown_of[node];
    const double scale =
        probed->of[node].aa > 0 ? probed->of[node].modes / probes / probed->of[node].aa : 0;
    const double trace = scale * probed->of[node].ab;
    const double square = scale * probed->of[node].bb;
    const double shared = probed->of[node].shared_bb / probes;
    const double scatter =
        fmax(0, square - (scale > 0 ? trace * probed->of[node].ab / probed->of[node].aa : 0));
    if (own != NOT_FITTED) {
      const int next = marginal->unknown_of[least(node + 1, marginal->nodes.count - 1)];
      slopes->gradient[own] += (data->of[node].bb - trace) / 2;
      add_pair(&slopes->fisher, own, own, (probed->of[node].bb / probes - shared) / 2);
      add_pair(&slopes->fisher, next, next, -shared / 2);
      add_pair(&slopes->fisher, own, next, shared);
      add_pair(&slopes->fisher, own, noise, fmax(0, trace - square));
      off_diagonal[own] += scatter;
      whole[own] += square;
    }
  }
  for (int i = 0; i < marginal->unknowns; i++) {
    slopes->probe_share[i] = whole[i] > 0 ? off_diagonal[i] / whole[i] / probes : 0;
  }
}

void marginal_slopes(struct marginal *marginal, int probes, double accuracy,
                     struct slopes *slopes) {
  struct state *state = marginal->state;
  struct workspace *workspace = &state->workspace;
  struct round *round = &marginal->round;
  if (round->solved == 0) {
    const double excess = state->observation.excess;
    solve_by_bands(marginal, 0, accuracy, &round->data);
    /* What was taken out of the data is a constant in y, which C does not see. */
    if (marginal->unknown_of_noise != NOT_FITTED) {
      round->y_n_y = observe_noise(state, &workspace->solution) +
                     excess * excess * state->observation.tally[SUM_NOISE];
    }
    round->solved = fits_signal(marginal) ? 1 : probes + 1;
  }
  for (; round->solved <= probes && !marginal->is_cancelled; round->solved++) {
    draw_white(workspace, marginal->seed, stream_of(STREAM_FIELD, DRAW_PROBE, round->solved),
               &workspace->direction);
    bands_take(workspace, &workspace->direction, false, 0);
    observe_modes(state, 0);
    solve_by_bands(marginal, round->solved, accuracy, &round->probed);
  }
  assemble(marginal, &round->data, &round->probed, probes, slopes);
}

/* The trace of A = N^(1/2) K^-1 N^(1/2) is also the count of cells less that of G. But where the
 * noise is weak, the scatter of G's probes is larger than that difference. */
void marginal_noise_slope(struct marginal *marginal, int probes, double accuracy,
                          struct slopes *slopes) {
  struct state *state = marginal->state;
  struct workspace *workspace = &state->workspace;
  struct noise_probes *sums = &marginal->round.noise;
  for (; sums->solved < probes && !marginal->is_cancelled; sums->solved++) {
    const int number = sums->solved + 1;
    draw_white(workspace, marginal->seed, stream_of(STREAM_NOISE, DRAW_PROBE, number),
               &workspace->direction);
    workspace_zero(workspace, &workspace->residual);
    make_data(state, &workspace->residual, 1, 0);
    const double z_z = state->observation.tally[SUM_W_D_D];
    solve_number(marginal, fits_signal(marginal) ? MOST_KEPT_SOLUTIONS : number, accuracy);
    sums->z_z += z_z;
    sums->z_a_z += state->data_space.dual;
    sums->z_a_a_z += observe_noise(state, &workspace->solution);
  }
  const int noise = marginal->unknown_of_noise;
  const double cells = state->observation.tally[CELL_OBSERVED];
  const double trace = cells * sums->z_a_z / sums->z_z;
  const double square = cells * sums->z_a_a_z / sums->z_z;
  slopes->gradient[noise] = (marginal->round.y_n_y - trace) / 2;
  slopes->fisher.at[noise][noise] = square / 2;
  slopes->probe_share[noise] =
      square > 0 ? fmax(1 - trace * trace / cells / square, 0) / probes : 0;
}

void marginal_information(struct marginal *marginal, struct matrix *information) {
  struct state *state = marginal->state;
  struct workspace *workspace = &state->workspace;
  struct round *round = &marginal->round;
  if (round->informed == 0) {
    *information = (struct matrix){0};
  }
  bands_take(workspace, &workspace->kept_solutions[0], true, 0);
  for (; round->informed < marginal->unknowns && !marginal->is_cancelled; round->informed++) {
    const int i = round->informed;
    const bool is_noise = i == marginal->unknown_of_noise;
    if (is_noise) {
      observe_noise(state, &workspace->kept_solutions[0]);
    } else {
      double factors[MOST_NODES];
      for (int node = 0; node < MOST_NODES; node++) {
        factors[node] = marginal->unknown_of[node] == i;
      }
      bands_weigh(workspace, &marginal->nodes, factors);
      observe_modes(state, 1);
    }
    solve_to(marginal, false, 0, marginal->unknowns > 2 ? 3e-3 : 1e-7);
    bands_take(workspace, &workspace->solution, true, 1);
    struct band_sums sums = {0};
    bands_add(workspace, &marginal->nodes, &sums);
    /* Each pair of bands comes twice, and is averaged. */
    for (int node = 0; node < marginal->nodes.count; node++) {
      add_pair(information, i, marginal->unknown_of[node], sums.of[node].ab / (is_noise ? 1 : 2));
    }
    add_pair(information, i, i, is_noise ? state->data_space.dual / 2 : 0);
  }
}
