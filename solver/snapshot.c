/* The names and the order of the numbers are part of the file format. */
#include "solver/snapshot.h"

static struct phrase entry_name(const struct snapshot *snapshot, const char *name) {
  struct phrase whole = {""};
  append(whole.text, sizeof whole.text, "%s.%s", snapshot->part, name);
  return whole;
}

/* For an entry that earlier releases did not write. */
static bool has_entry(const struct snapshot *snapshot, const char *name) {
  return !snapshot->loads || archive_find(snapshot->archive, entry_name(snapshot, name).text);
}

static void numbers(const struct snapshot *snapshot, const char *name, double *values,
                    int64_t count) {
  const int64_t bytes = count * (int64_t)sizeof(double);
  if (!snapshot->loads) {
    archive_put(snapshot->archive, entry_name(snapshot, name).text, bytes, values);
    return;
  }
  const struct entry *entry =
      archive_expect(snapshot->archive, entry_name(snapshot, name).text, bytes);
  if (entry) {
    archive_read(snapshot->archive, entry, 0, bytes, values);
  }
}

static void scattered(const struct snapshot *snapshot, const char *name, double *const *places,
                      int count) {
  double values[16];
  for (int i = 0; i < count; i++) {
    values[i] = *places[i];
  }
  numbers(snapshot, name, values, count);
  for (int i = 0; i < count; i++) {
    *places[i] = values[i];
  }
}

#define SCATTERED(snapshot, name, ...)                                                             \
  scattered(snapshot, name, (double *[]){__VA_ARGS__}, COUNT_OF(((double *[]){__VA_ARGS__})))

/* Returns what was loaded, or else the value. */
static int64_t whole(const struct snapshot *snapshot, const char *name, int64_t value,
                     int64_t most) {
  double number = (double)value;
  numbers(snapshot, name, &number, 1);
  if (isfinite(number) && number >= 0 && number <= (double)most) {
    return (int64_t)number;
  }
  archive_refuse(snapshot->archive, "holds a count that is out of range");
  return value;
}

static const int64_t any_count = INT64_C(1) << 53;

/* In the order of one rank that holds them all, and in the vector's own precision. */
void snapshot_vector(const struct snapshot *snapshot, const char *name, enum vector_kind kind,
                     const struct vector *vector) {
  struct engine *engine = &snapshot->workspace->engine;
  const struct grid *grid = engine->grid;
  const int64_t line = 2 * grid->n[0] * grid->n[1];
  const int64_t first = kind == VECTOR_MODES ? engine->first_line * line : grid->first_cell;
  const int64_t size = vector->element_bytes;
  const int64_t bytes = size * (kind == VECTOR_MODES ? (grid->n[2] / 2 + 1) * line : grid->cells);
  const struct phrase label = entry_name(snapshot, name);
  struct entry *written =
      snapshot->loads ? NULL : archive_add(snapshot->archive, label.text, bytes);
  const struct entry *read =
      snapshot->loads ? archive_expect(snapshot->archive, label.text, bytes) : NULL;
  double *doubles = snapshot->workspace->blocks[0];
  void *stored = snapshot->workspace->blocks[1];
  for (int64_t at = 0; at < vector->length; at += REC_BLOCK_CELLS) {
    const int64_t count = least(REC_BLOCK_CELLS, vector->length - at);
    if (written) {
      (void)engine_read(engine, vector, at, count, doubles);
      loops_of(engine, vector)->from_doubles(doubles, count, stored);
      archive_write(snapshot->archive, written, (first + at) * size, count * size, stored);
    } else if (read) {
      archive_read(snapshot->archive, read, (first + at) * size, count * size, stored);
      loops_of(engine, vector)->to_doubles(stored, count, doubles);
      engine_write(engine, vector, at, count, doubles);
    }
  }
}

static void numbered_vector(const struct snapshot *snapshot, const char *name, int number,
                            enum vector_kind kind, const struct vector *vector) {
  struct phrase label = {""};
  append(label.text, sizeof label.text, "%s%d", name, number);
  snapshot_vector(snapshot, label.text, kind, vector);
}

static void data_space(const struct snapshot *snapshot, struct state *state, bool goes_on) {
  struct data_space *own = &state->data_space;
  struct workspace *workspace = &state->workspace;
  SCATTERED(snapshot, "cg", &own->cg.rho, &own->shift, &own->dual, &own->rounded_squares);
  snapshot_vector(snapshot, "solution", VECTOR_CELLS, &workspace->solution);
  snapshot_vector(snapshot, "residual", VECTOR_CELLS, &workspace->residual);
  if (goes_on) {
    snapshot_vector(snapshot, "direction", VECTOR_CELLS, &workspace->direction);
  }
}

static void history(const struct snapshot *snapshot, struct lbfgs *lbfgs) {
  const int slots = lbfgs->history;
  lbfgs->pairs = (int)whole(snapshot, "pairs", lbfgs->pairs, slots);
  lbfgs->next_slot = (int)whole(snapshot, "next_slot", lbfgs->next_slot, slots - 1);
  SCATTERED(snapshot, "lbfgs", &lbfgs->g_g, &lbfgs->scale, &lbfgs->objective.line.rounding);
  numbers(snapshot, "steps", lbfgs->steps, slots);
  numbers(snapshot, "s_g", lbfgs->s_g, slots);
  numbers(snapshot, "y_g", lbfgs->y_g, slots);
  numbers(snapshot, "s_y", (double *)lbfgs->s_y, (int64_t)slots * LBFGS_MOST_HISTORY);
  numbers(snapshot, "y_y", (double *)lbfgs->y_y, (int64_t)slots * LBFGS_MOST_HISTORY);
  snapshot_vector(snapshot, "gradient", VECTOR_MODES, lbfgs->gradient);
  for (int age = 1; age <= lbfgs->pairs; age++) {
    const int slot = (lbfgs->next_slot - age + slots) % slots;
    numbered_vector(snapshot, "s", slot, VECTOR_MODES, lbfgs->directions[slot]);
    numbered_vector(snapshot, "y", slot, VECTOR_MODES, lbfgs->changes[slot]);
  }
}

static void nonlinear(const struct snapshot *snapshot, struct state *state, bool goes_on) {
  struct nonlinear *own = &state->nonlinear;
  struct workspace *workspace = &state->workspace;
  SCATTERED(snapshot, "model", &own->forward.slack, &own->forward.damping, &own->here.deviance,
            &own->here.chi, &own->here.ss, &own->here.su, &own->here.uu);
  own->stage_steps = whole(snapshot, "stage_steps", own->stage_steps, any_count);
  if (has_entry(snapshot, "awaits_nudge")) {
    own->awaits_nudge = whole(snapshot, "awaits_nudge", own->awaits_nudge, 1);
  }
  snapshot_vector(snapshot, "field", VECTOR_CELLS, &workspace->field);
  if (workspace->layout.has_filter) {
    snapshot_vector(snapshot, "filtered", VECTOR_CELLS, &workspace->filtered);
  }
  if (goes_on && workspace->layout.form != FORM_CALLBACKS) {
    snapshot_vector(snapshot, "damping", VECTOR_FLOAT_CELLS, &workspace->scales);
  }
}

/* A solve that has ended keeps only what its result needs. */
static void iterate(const struct snapshot *snapshot, const struct method *method,
                    struct state *state, bool goes_on) {
  struct workspace *workspace = &state->workspace;
  struct iterate *now = &state->now;
  SCATTERED(snapshot, "iterate", &now->chi2, &now->gap, &now->mean, &now->step, &now->field_norm,
            &now->rounding);
  now->is_provisional = whole(snapshot, "provisional", now->is_provisional, 1);
  workspace->engine.ffts = whole(snapshot, "ffts", workspace->engine.ffts, any_count);
  if (method == &data_space_method) {
    data_space(snapshot, state, goes_on);
    return;
  }
  if (method == &newton_method) {
    SCATTERED(snapshot, "deviance", &state->newton.deviance);
    snapshot_vector(snapshot, "field", VECTOR_CELLS, &workspace->field);
    snapshot_vector(snapshot, "dual", VECTOR_CELLS, &workspace->dual);
    return;
  }
  snapshot_vector(snapshot, "solution", VECTOR_MODES, &workspace->solution);
  if (goes_on) {
    history(snapshot, &state->whitened.lbfgs);
  }
  if (workspace->layout.form == FORM_LINEAR) {
    SCATTERED(snapshot, "misfit", &state->whitened.sum_w_misfit);
    snapshot_vector(snapshot, "residual", VECTOR_CELLS, &workspace->residual);
  } else {
    nonlinear(snapshot, state, goes_on);
  }
}

void snapshot_run(const struct snapshot *snapshot, struct run *run) {
  struct stopping *stopping = &run->stopping;
  run->verdict = (rec_stop)whole(snapshot, "verdict", run->verdict, REC_STOP_PRECISION_FLOOR);
  run->progress.iteration = whole(snapshot, "iteration", run->progress.iteration, any_count);
  stopping->steps = whole(snapshot, "recorded", stopping->steps, any_count);

  stopping->is_warm = whole(snapshot, "warm", stopping->is_warm, 1);
  SCATTERED(snapshot, "decay", &stopping->largest_step, &stopping->earlier_decay);
  numbers(snapshot, "recent", stopping->recent, least(stopping->steps, COUNT_OF(stopping->recent)));
  iterate(snapshot, run->method, run->state, run->verdict == REC_STOP_NONE);
}

static void round_of_fit(const struct snapshot *snapshot, struct fit *fit) {
  struct scoring *scoring = &fit->scoring;
  struct marginal *marginal = &fit->marginal;
  struct round *round = &marginal->round;
  SCATTERED(snapshot, "round", &scoring->accuracy, &scoring->share, &scoring->unmeasured,
            &round->y_n_y);
  scoring->is_near = whole(snapshot, "near", scoring->is_near, 1);
  numbers(snapshot, "previous", scoring->previous, marginal->unknowns);
  numbers(snapshot, "information", (double *)scoring->information.at,
          (int64_t)marginal->unknowns * MOST_ROWS);
  round->solved =
      (int)whole(snapshot, "solved", round->solved, snapshot->workspace->layout.probes + 1);
  round->informed = (int)whole(snapshot, "informed", round->informed, marginal->unknowns);
  if (has_entry(snapshot, "noise_probes")) {
    struct noise_probes *noise = &round->noise;
    noise->solved =
        (int)whole(snapshot, "noise_probes", noise->solved, snapshot->workspace->layout.probes);
    SCATTERED(snapshot, "noise_sums", &noise->z_z, &noise->z_a_z, &noise->z_a_a_z);
    round->fell_short = whole(snapshot, "fell_short", round->fell_short, 1);
  }
  const int64_t sums = marginal->nodes.count * (int64_t)(sizeof round->data.of[0] / sizeof(double));
  numbers(snapshot, "data_sums", (double *)round->data.of, sums);
  numbers(snapshot, "probe_sums", (double *)round->probed.of, sums);
  marginal->solved_before =
      (int)whole(snapshot, "kept", marginal->solved_before,
                 least(snapshot->workspace->layout.probes + 1, MOST_KEPT_SOLUTIONS));
  for (int i = 0; i < marginal->solved_before; i++) {
    numbered_vector(snapshot, "kept", i, VECTOR_CELLS, &snapshot->workspace->kept_solutions[i]);
  }
}

void snapshot_fit(const struct snapshot *snapshot, struct fit *fit, struct model *model) {
  fit->stop = (rec_stop)whole(snapshot, "verdict", fit->stop, REC_STOP_FAILED);
  fit->rounds = (int)whole(snapshot, "rounds", fit->rounds, MOST_ROUNDS);
  SCATTERED(snapshot, "model", &model->bias, &model->noise_factor, &fit->bias_error,
            &fit->noise_factor_error);
  numbers(snapshot, "start", fit->scoring.start, fit->marginal.unknowns);
  numbers(snapshot, "moved", fit->scoring.moved, fit->marginal.unknowns);
  numbers(snapshot, "power_error", fit->power_error, fit->marginal.nodes.count);
  if (fit->stop == REC_STOP_NONE) {
    round_of_fit(snapshot, fit);
  }
}

void snapshot_fit_solve(const struct snapshot *snapshot, struct marginal *marginal) {
  marginal->progress.iteration =
      whole(snapshot, "iteration", marginal->progress.iteration, any_count);
  marginal->steps = whole(snapshot, "steps", marginal->steps, any_count);
  numbers(snapshot, "duals", marginal->duals, COUNT_OF(marginal->duals));
  iterate(snapshot, &data_space_method, marginal->state, true);
}

void snapshot_sampling(const struct snapshot *snapshot, struct sampling *sampling) {
  sampling->count = whole(snapshot, "count", sampling->count, INT32_MAX);
  snapshot_vector(snapshot, "squares", VECTOR_CELLS, &snapshot->workspace->squares);
}
