#include "inference/marginal.h"

#include "engine/vector_algebra.h"
#include "model/simulate.h"

#include <stdlib.h>

/* Nodes this far apart can share a solve, if those half as far apart have no more correlation than
 * this. Each sees the others within that reach. */
enum { SHARING_STRIDE = 6, SHARING_REACH = SHARING_STRIDE / 2 };
static const double most_far_correlation = 0.08;

/* A node that is measured less than this enters a shared solve with no more weight. */
static const double least_fisher = 1e-4;

/* The information only steers a step, so with many unknowns its solves may be rough. With one or
 * two it gives their errors, and must tell a bias from a noise that looks much like it. Coupled
 * bands lie between. */
static const double rough_information = 3e-3;
static const double coupled_information = 1e-4;
static const double fine_information = 1e-7;

void marginal_plan(struct marginal_vectors *vectors, struct mode_pair modes, int probes) {
  *vectors = (struct marginal_vectors){probes, .modes = modes};
  for (int i = 0; i <= probes && i < MOST_KEPT_SOLUTIONS; i++) {
    vectors->kept_solutions[i] =
        workspace_vector(modes.workspace, "warm starts of the fit", VECTOR_CELLS);
  }
}

static struct engine *engine_of(const struct marginal *marginal) {
  return engine_of_posterior(marginal->solver.posterior);
}

static void solve_to(struct marginal *marginal, bool resume, double accuracy, double share) {
  marginal->round.fell_short |= !inner_solve(
      &marginal->solver, resume, (struct inner_goal){accuracy, share, MOST_INNER_STEPS});
}

/* Number 0 is the data, and the rest are the probes. The first few start from their last answers.
 */
static void solve_number(struct marginal *marginal, int number, double accuracy) {
  struct vector *const *kept = marginal->vectors->kept_solutions;
  const bool resume = number < marginal->solved_before;
  if (resume) {
    vector_copy(engine_of(marginal), kept[number], marginal->solver.minimiser->unknowns);
  }
  solve_to(marginal, resume, accuracy, 0);
  if (number < MOST_KEPT_SOLUTIONS) {
    vector_copy(engine_of(marginal), marginal->solver.minimiser->unknowns, kept[number]);
    marginal->solved_before += !resume;
  }
}

/* Between cells and modes, in either direction. */
static void apply_root_of_signal(const struct marginal *marginal, const struct vector *from,
                                 struct vector *to) {
  vector_filter(engine_of(marginal), marginal->solver.posterior->prior->tables.response, from, to);
}

/* With b = C^(1/2) K^-1 data, of the last solve. */
static void add_solution_by_bands(const struct marginal *marginal, struct band_sums *sums) {
  const struct mode_pair *modes = &marginal->vectors->modes;
  apply_root_of_signal(marginal, marginal->solver.minimiser->unknowns, modes->b);
  bands_add(modes, &marginal->nodes, sums);
}

static bool fits_signal(const struct marginal *marginal) {
  return marginal->unknown_of[0] != NOT_FITTED;
}

/* The data become C^(1/2) modes, on the observed cells. */
static void observe_modes(const struct marginal *marginal, const struct vector *modes) {
  struct term *term = &marginal->solver.posterior->term;
  apply_root_of_signal(marginal, modes, term->data);
  term_add_noise(term, term->data, 0, 0);
}

/* The data become (of_sigma sqrt(N) + of_variance N) cells. Returns d' N^-1 d. */
static double observe_noise(const struct marginal *marginal, const struct vector *cells,
                            double of_sigma, double of_variance) {
  struct term *term = &marginal->solver.posterior->term;
  vector_zero(engine_of(marginal), term->data);
  term_add_noise(term, cells, of_sigma, of_variance);
  return term->observation.tally[SUM_W_D_D];
}

/* It lies in the posterior's field, which is free between solves. */
static const struct vector *draw_probe(const struct marginal *marginal, enum stream stream,
                                       int number) {
  const struct posterior *posterior = marginal->solver.posterior;
  draw_white(posterior->workspace, (struct draw){marginal->seed, DRAW_PROBE, number}, stream,
             posterior->field);
  return posterior->field;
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
        probed->node[node].aa > 0 ? probed->node[node].modes / probes / probed->node[node].aa : 0;
    const double trace = scale * probed->node[node].ab;
    const double square = scale * probed->node[node].bb;
    const double shared = probed->node[node].shared_bb / probes;
    const double scatter =
        fmax(0, square - (scale > 0 ? trace * probed->node[node].ab / probed->node[node].aa : 0));
    if (own != NOT_FITTED) {
      const int next = marginal->unknown_of[least(node + 1, marginal->nodes.count - 1)];
      slopes->gradient[own] += (data->node[node].bb - trace) / 2;
      slopes->half_trace[own] += trace / 2;
      add_pair(&slopes->fisher, own, own, (probed->node[node].bb / probes - shared) / 2);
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

/* Mocks serve only a fit of the spectrum, whose first unknowns are the nodes. */
static void assemble_from_mocks(const struct marginal *marginal, int mocks, struct slopes *slopes) {
  const struct round *round = &marginal->round;
  *slopes = (struct slopes){0};
  for (int i = 0; i < marginal->unknowns; i++) {
    const bool is_noise = i == marginal->unknown_of_noise;
    const double of_data = is_noise ? round->y_n_y : round->data.node[i].bb;
    const double of_mocks = is_noise ? round->mocks_y_n_y : round->probed.node[i].bb;
    slopes->half_trace[i] = of_mocks / mocks / 2;
    slopes->gradient[i] = of_data / 2 - slopes->half_trace[i];
    slopes->probe_share[i] = 1.0 / mocks;
  }
}

static void solve_mock(struct marginal *marginal, int number, double accuracy) {
  draw_mock(marginal->solver.posterior, (struct draw){marginal->seed, DRAW_PROBE, number},
            marginal->solver.posterior->term.data);
  solve_number(marginal, number, accuracy);
  if (marginal->unknown_of_noise != NOT_FITTED) {
    marginal->round.mocks_y_n_y +=
        observe_noise(marginal, marginal->solver.minimiser->unknowns, 0, 1);
  }
}

static void solve_probe(struct marginal *marginal, int number, double accuracy) {
  struct vector *white_modes = marginal->vectors->modes.a;
  vector_to_modes(engine_of(marginal), draw_probe(marginal, STREAM_FIELD, number), white_modes);
  observe_modes(marginal, white_modes);
  solve_number(marginal, number, accuracy);
}

void marginal_slopes(struct marginal *marginal, int probes, double accuracy,
                     struct slopes *slopes) {
  const struct observation *seen = &marginal->solver.posterior->term.observation;
  struct round *round = &marginal->round;
  if (round->solved == 0) {
    const double excess = seen->excess;
    solve_number(marginal, 0, accuracy);
    add_solution_by_bands(marginal, &round->data);
    /* What was taken out of the data is a constant in y, which C does not see. */
    if (marginal->unknown_of_noise != NOT_FITTED) {
      round->y_n_y = observe_noise(marginal, marginal->solver.minimiser->unknowns, 0, 1) +
                     excess * excess * seen->tally[SUM_NOISE];
    }
    round->solved = fits_signal(marginal) ? 1 : probes + 1;
  }
  for (; round->solved <= probes && !marginal->solver.is_cancelled; round->solved++) {
    (marginal->uses_mocks ? solve_mock : solve_probe)(marginal, round->solved, accuracy);
    add_solution_by_bands(marginal, &round->probed);
  }
  if (marginal->uses_mocks) {
    assemble_from_mocks(marginal, probes, slopes);
  } else {
    assemble(marginal, &round->data, &round->probed, probes, slopes);
  }
}

static void stop_sharing(struct marginal *marginal) {
  marginal->round.informed = marginal->shares_solves ? 0 : marginal->round.informed;
  marginal->shares_solves = false;
}

void marginal_turn_to_mocks(struct marginal *marginal) {
  marginal->uses_mocks = true;
  marginal->round.solved = 1;
  stop_sharing(marginal);
  marginal->round.probed = (struct band_sums){0};
}

/* The trace of A = N^(1/2) K^-1 N^(1/2) is also the count of cells less that of G. But where the
 * noise is weak, the scatter of G's probes is larger than that difference. */
void marginal_noise_slope(struct marginal *marginal, int probes, double accuracy,
                          struct slopes *slopes) {
  struct noise_probes *sums = &marginal->round.noise;
  for (; sums->solved < probes && !marginal->solver.is_cancelled; sums->solved++) {
    const int number = sums->solved + 1;
    const double z_z = observe_noise(marginal, draw_probe(marginal, STREAM_NOISE, number), 1, 0);
    solve_number(marginal, fits_signal(marginal) ? MOST_KEPT_SOLUTIONS : number, accuracy);
    sums->z_z += z_z;
    sums->z_a_z += marginal->solver.minimiser->now.dual;
    sums->z_a_a_z += observe_noise(marginal, marginal->solver.minimiser->unknowns, 0, 1);
  }
  const int noise = marginal->unknown_of_noise;
  const double cells = marginal->solver.posterior->term.observation.tally[CELL_OBSERVED];
  const double trace = cells * sums->z_a_z / sums->z_z;
  const double square = cells * sums->z_a_a_z / sums->z_z;
  slopes->gradient[noise] = (marginal->round.y_n_y - trace) / 2;
  slopes->half_trace[noise] = trace / 2;
  slopes->fisher.at[noise][noise] = square / 2;
  slopes->probe_share[noise] =
      square > 0 ? fmax(1 - trace * trace / cells / square, 0) / probes : 0;
}

static double accuracy_of_information(const struct marginal *marginal) {
  if (marginal->unknowns <= 2) {
    return fine_information;
  }
  return marginal->uses_mocks ? coupled_information : rough_information;
}

/* A node midway between two that share a solve gives half to each. */
static void add_shared(const struct marginal *marginal, int first, const double *weights,
                       const struct band_sums *sums, struct matrix *information) {
  const int count = marginal->nodes.count;
  for (int own = first; own < count; own += SHARING_STRIDE) {
    for (int node = (int)greatest(own - SHARING_REACH, 0);
         node <= own + SHARING_REACH && node < count; node++) {
      const int beyond = 2 * node - own;
      const bool is_midway = abs(node - own) == SHARING_REACH && beyond >= 0 && beyond < count;
      add_pair(information, own, node, sums->node[node].ab / weights[own] / (is_midway ? 4 : 2));
    }
  }
}

static bool has_far_correlation(const struct marginal *marginal, const struct matrix *information) {
  bool has = false;
  for (int i = 0, j = SHARING_REACH; j < marginal->nodes.count; i++, j++) {
    has = has || pow(information->at[i][j] / most_far_correlation, 2) >
                     information->at[i][i] * information->at[j][j];
  }
  return has;
}

/* Each node is weighed by its error, so that what one leaks to another is only their correlation.
 * Each pair of nodes comes twice, and is averaged. */
static void inform_of_signal(struct marginal *marginal, const struct slopes *slopes, int first,
                             struct matrix *information) {
  const bool shares = marginal->shares_solves;
  double weights[MOST_NODES] = {0};
  for (int node = 0; node < marginal->nodes.count; node++) {
    if (!shares) {
      weights[node] = marginal->unknown_of[node] == first;
    } else if (node % SHARING_STRIDE == first) {
      weights[node] = 1 / sqrt(fmax(slopes->fisher.at[node][node], least_fisher));
    }
  }
  bands_weigh(&marginal->vectors->modes, &marginal->nodes, weights);
  observe_modes(marginal, marginal->vectors->modes.b);
  solve_to(marginal, false, 0, accuracy_of_information(marginal));
  struct band_sums sums = {0};
  add_solution_by_bands(marginal, &sums);
  if (shares) {
    add_shared(marginal, first, weights, &sums, information);
    return;
  }
  for (int node = 0; node < marginal->nodes.count; node++) {
    add_pair(information, first, marginal->unknown_of[node], sums.node[node].ab / 2);
  }
}

static void inform_of_noise(struct marginal *marginal, struct matrix *information) {
  const int noise = marginal->unknown_of_noise;
  observe_noise(marginal, marginal->vectors->kept_solutions[0], 0, 1);
  solve_to(marginal, false, 0, accuracy_of_information(marginal));
  struct band_sums sums = {0};
  add_solution_by_bands(marginal, &sums);
  for (int node = 0; node < marginal->nodes.count; node++) {
    add_pair(information, noise, marginal->unknown_of[node], sums.node[node].ab);
  }
  add_pair(information, noise, noise, marginal->solver.minimiser->now.dual / 2);
}

static void inform(struct marginal *marginal, const struct slopes *slopes,
                   struct matrix *information) {
  struct round *round = &marginal->round;
  if (round->informed == 0) {
    *information = (struct matrix){0};
  }
  if (round->informed < marginal->unknowns) {
    apply_root_of_signal(marginal, marginal->vectors->kept_solutions[0],
                         marginal->vectors->modes.a);
  }
  for (; round->informed < marginal->unknowns && !marginal->solver.is_cancelled;
       round->informed++) {
    if (round->informed == marginal->unknown_of_noise) {
      inform_of_noise(marginal, information);
    } else if (!marginal->shares_solves || round->informed < SHARING_STRIDE) {
      inform_of_signal(marginal, slopes, round->informed, information);
    }
  }
}

void marginal_information(struct marginal *marginal, const struct slopes *slopes,
                          struct matrix *information) {
  inform(marginal, slopes, information);
  if (marginal->shares_solves && !marginal->solver.is_cancelled &&
      has_far_correlation(marginal, information)) {
    stop_sharing(marginal);
    inform(marginal, slopes, information);
  }
}

void marginal_snapshot(struct marginal *marginal, const struct snapshot *snapshot) {
  const int probes = marginal->vectors->probes;
  struct round *round = &marginal->round;
  round->solved = (int)snapshot_count(snapshot, "solved", round->solved, probes + 1);
  round->informed = (int)snapshot_count(snapshot, "informed", round->informed, marginal->unknowns);
  if (snapshot_has(snapshot, "noise_probes")) {
    struct noise_probes *noise = &round->noise;
    noise->solved = (int)snapshot_count(snapshot, "noise_probes", noise->solved, probes);
    SNAPSHOT_NUMBERS(snapshot, "noise_sums", &noise->z_z, &noise->z_a_z, &noise->z_a_a_z);
    round->fell_short = snapshot_count(snapshot, "fell_short", round->fell_short, 1);
  }
  if (snapshot_has(snapshot, "mocks")) {
    marginal->uses_mocks = snapshot_count(snapshot, "mocks", marginal->uses_mocks, 1);
    SNAPSHOT_NUMBERS(snapshot, "mock_sums", &round->mocks_y_n_y);
  }
  marginal->shares_solves = snapshot_has(snapshot, "shares") &&
                            snapshot_count(snapshot, "shares", marginal->shares_solves, 1);
  const int64_t sums =
      marginal->nodes.count * (int64_t)(sizeof round->data.node[0] / sizeof(double));
  snapshot_array(snapshot, "data_sums", (double *)round->data.node, sums);
  snapshot_array(snapshot, "probe_sums", (double *)round->probed.node, sums);
  marginal->solved_before = (int)snapshot_count(snapshot, "kept", marginal->solved_before,
                                                least(probes + 1, MOST_KEPT_SOLUTIONS));
  for (int i = 0; i < marginal->solved_before; i++) {
    snapshot_numbered_vector(snapshot, "kept", i, marginal->vectors->kept_solutions[i]);
  }
}
