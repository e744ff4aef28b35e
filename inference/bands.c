#include "inference/bands.h"

#include "inference/band_loops.h"
#include "model/amplitudes.h"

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
  struct bands bands = {.count = 1, .shares = shares, .log_k = {log(grid->k_min)}};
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

struct bands bands_stretched(struct bands bands, const struct anisotropy *anisotropy, int ndim) {
  const struct stretches stretch = anisotropy_stretches(anisotropy, ndim);
  const double first = bands.log_k[0];
  const double range = bands.log_k[bands.count - 1] - first;
  for (int i = 0; i < bands.count; i++) {
    const double along = (bands.log_k[i] - first) / range;
    bands.log_k[i] += (1 - along) * log(stretch.least) + along * log(stretch.most);
  }
  bands.anisotropy = *anisotropy;
  return bands;
}

/* Modes from `first` on, which the host can read. */
struct job {
  const struct engine *engine;
  const struct bands *bands;
  const double *factors; /* or NULL, to sum */
  int64_t first;
  struct vector a, b;
};

static void bands_task(const void *context, __attribute__((unused)) char *scratch, int64_t first,
                       int64_t end, double *sums) {
  const struct job *job = context;
  const struct band_loops *loops =
      band_loops_for(precision_of_bytes(job->a.element_bytes), job->engine->settings.instructions);
  for (int64_t at = first; at < end; at += STRIP_ENTRIES) {
    struct strip strip;
    double isotropic[STRIP_ENTRIES];
    double room[STRIP_ENTRIES];
    describe_strip(job->engine, true, job->first + at, least(STRIP_ENTRIES, end - at), &strip);
    strip_log_k(job->engine, &strip, isotropic);
    const double *log_k =
        stretched_log_k(job->engine, &job->bands->anisotropy, &strip, isotropic, room);
    const void *a = element_of(&job->a, 2 * at);
    void *b = element_of(&job->b, 2 * at);
    if (job->factors) {
      loops->weigh(job->bands, job->factors, strip.count, log_k, a, b);
    } else {
      loops->add(job->bands, &strip, log_k, a, b, (struct band_sums *)sums);
    }
  }
}

static void run_job(const struct job *job, double *totals) {
  _Static_assert((int)SUM_COUNT <= (int)TEAM_MOST_SUMS, "room for the sums");
  double part[SUM_COUNT];
  team_run(&job->engine->team, bands_task, job, job->a.length / 2, MODES_WORTH_A_THREAD, part,
           totals ? SUM_COUNT : 0);
  for (int i = 0; i < SUM_COUNT && totals; i++) {
    totals[i] += part[i];
  }
}

static void visit_modes(const struct mode_pair *pair, const struct bands *bands,
                        const double *factors, double *totals) {
  struct workspace *workspace = pair->workspace;
  struct engine *engine = &workspace->engine;
  if (!pair->a->on_device && !pair->b->on_device) {
    run_job(&(struct job){engine, bands, factors, 0, *pair->a, *pair->b}, totals);
    return;
  }
  for (int64_t at = 0; at < pair->a->length; at += REC_BLOCK_CELLS) {
    const int64_t count = least(REC_BLOCK_CELLS, pair->a->length - at);
    for (int i = 0; i < (factors ? 1 : 2); i++) {
      (void)engine_read(engine, i == 0 ? pair->a : pair->b, at, count, workspace->blocks[i]);
    }
    run_job(&(struct job){engine, bands, factors, at / 2,
                          vector_of_doubles(workspace->blocks[0], count),
                          vector_of_doubles(workspace->blocks[1], count)},
            totals);
    if (factors) {
      engine_write(engine, pair->b, at, count, workspace->blocks[1]);
    }
  }
}

void bands_add(const struct mode_pair *pair, const struct bands *bands, struct band_sums *sums) {
  double totals[SUM_COUNT] = {0};
  visit_modes(pair, bands, NULL, totals);
  engine_reduce(&pair->workspace->engine, totals, SUM_COUNT, SUM_COUNT);
  for (int i = 0; i < SUM_COUNT; i++) {
    ((double *)sums)[i] += totals[i];
  }
}

void bands_weigh(const struct mode_pair *pair, const struct bands *bands, const double *factors) {
  visit_modes(pair, bands, factors, NULL);
}
