#include "inference/bands.h"

#include "engine/tables.h"

enum { MODES_WORTH_A_THREAD = 2048, SUM_COUNT = sizeof(struct band_sums) / sizeof(double) };

/* The corners hold few modes, so the last band is the widest, by up to this much in ln k. */
static const double widening_of_last_band = 0.5;

/* So that a grid with a single |k| still has a band. */
static const double least_range = 1.01;

struct mode_pair mode_pair_plan(struct workspace *workspace) {
  struct mode_pair pair = {.workspace = workspace};
  pair.a = workspace_vector(workspace, "band powers", VECTOR_MODES);
  pair.b = workspace_vector(workspace, "band powers", VECTOR_MODES);
  return pair;
}

struct bands bands_for(const struct grid *grid, double gap, double ratio, bool shares) {
  struct bands bands = {1, shares, {log(grid->k_min)}};
  const double last = log(fmax(grid->k_max, least_range * grid->k_min));
  const double least_step = fmax(log(ratio), (last - bands.log_k[0]) / (MOST_NODES - 2));
  while (true) {
    const double at = bands.log_k[bands.count - 1];
    const double step = fmax(least_step, log1p(gap / exp(at)));
    if (at + step + fmin(step, widening_of_last_band) > last) {
      break;
    }
    bands.log_k[bands.count++] = at + step;
  }
  bands.log_k[bands.count++] = last;
  return bands;
}

struct job {
  const struct engine *engine;
  const struct bands *bands;
  const double *factors; /* or NULL, to sum */
  int64_t first;
  double *a, *b;
};

static void add_mode(struct band_sums *sums, int node, double weight, double copies, double k,
                     const double *a, const double *b) {
  sums->node[node].modes += weight * copies;
  sums->node[node].k += weight * copies * k;
  sums->node[node].a += weight * copies * a[0];
  sums->node[node].aa += weight * (a[0] * a[0] + a[1] * a[1]);
  sums->node[node].ab += weight * (a[0] * b[0] + a[1] * b[1]);
  sums->node[node].bb += weight * (b[0] * b[0] + b[1] * b[1]);
}

static void visit_mode(const struct job *job, const int64_t *mode, double *a, double *b, int *node,
                       struct band_sums *sums) {
  const struct bands *bands = job->bands;
  double vector[3];
  wave_vector(job->engine->grid, mode, vector);
  const double k = sqrt(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2]);
  const double log_k = k > 0 ? log(k) : bands->log_k[0];
  while (*node > 0 && log_k < bands->log_k[*node]) {
    --*node;
  }
  while (*node + 2 < bands->count && log_k >= bands->log_k[*node + 1]) {
    ++*node;
  }
  const double share = bands->shares ? (log_k - bands->log_k[*node]) /
                                           (bands->log_k[*node + 1] - bands->log_k[*node])
                                     : 0;
  if (job->factors) {
    const double factor = (1 - share) * job->factors[*node] + share * job->factors[*node + 1];
    b[0] = factor * a[0];
    b[1] = factor * a[1];
  } else if (k > 0) {
    const double copies = mode[2] == 0 || 2 * mode[2] == job->engine->grid->n[2] ? 1 : 2;
    add_mode(sums, *node, 1 - share, copies, k, a, b);
    add_mode(sums, *node + 1, share, copies, k, a, b);
    sums->node[*node].shared_bb += share * (1 - share) * (b[0] * b[0] + b[1] * b[1]);
  }
}

/* A vector's modes are in the order of a whole table's. */
static void bands_task(const void *context, __attribute__((unused)) char *scratch, int64_t first,
                       int64_t end, double *sums) {
  const struct job *job = context;
  const struct engine *engine = job->engine;
  const int64_t extents[] = {engine->grid->n[0], engine->grid->n[1], engine->lines};
  const int fastest = engine->table_axes[0];
  int node = 0;
  for (int64_t at = first; at < end;) {
    int64_t mode[3];
    int64_t rest = job->first + at;
    for (int i = 0; i < 3; i++) {
      mode[engine->table_axes[i]] = rest % extents[engine->table_axes[i]];
      rest /= extents[engine->table_axes[i]];
    }
    const int64_t run_end = least(end, at + extents[fastest] - mode[fastest]);
    for (mode[2] += engine->first_line; at < run_end; at++, mode[fastest]++) {
      visit_mode(job, mode, job->a + 2 * at, job->b + 2 * at, &node, (struct band_sums *)sums);
    }
  }
}

static void visit_blocks(const struct mode_pair *pair, const struct bands *bands,
                         const double *factors, double *totals) {
  _Static_assert((int)SUM_COUNT <= (int)TEAM_MOST_SUMS, "room for the sums");
  struct workspace *workspace = pair->workspace;
  struct engine *engine = &workspace->engine;
  struct job job = {engine, bands, factors, 0, workspace->blocks[0], workspace->blocks[1]};
  for (int64_t at = 0; at < pair->a->length; at += REC_BLOCK_CELLS) {
    const int64_t count = least(REC_BLOCK_CELLS, pair->a->length - at);
    job.first = at / 2;
    for (int i = 0; i < (factors ? 1 : 2); i++) {
      (void)engine_read(engine, i == 0 ? pair->a : pair->b, at, count, workspace->blocks[i]);
    }
    double part[SUM_COUNT];
    team_run(&engine->team, bands_task, &job, count / 2, MODES_WORTH_A_THREAD, part,
             factors ? 0 : SUM_COUNT);
    if (factors) {
      engine_write(engine, pair->b, at, count, job.b);
    }
    for (int i = 0; i < SUM_COUNT && totals; i++) {
      totals[i] += part[i];
    }
  }
}

void bands_add(const struct mode_pair *pair, const struct bands *bands, struct band_sums *sums) {
  double totals[SUM_COUNT] = {0};
  visit_blocks(pair, bands, NULL, totals);
  engine_reduce(&pair->workspace->engine, totals, SUM_COUNT, SUM_COUNT);
  for (int i = 0; i < SUM_COUNT; i++) {
    ((double *)sums)[i] += totals[i];
  }
}

void bands_weigh(const struct mode_pair *pair, const struct bands *bands, const double *factors) {
  visit_blocks(pair, bands, factors, NULL);
}
