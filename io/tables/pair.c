#include "io/tables/pair.h"

#include <string.h>
#include <strings.h>

static const char *const wavenumber_names[] = {"k",   "K", "kh", "k_h",       "wavenumber",
                                               "ell", "l", "L",  "multipole", NULL};
static const char *const power_names[] = {
    "P",        "p",  "Pk", "pk",  "P_k",   "p_k",   "P(k)", "power", "Power", "power_spectrum",
    "spectrum", "Cl", "cl", "C_l", "C_ell", "c_ell", "Dl",   "dl",    "D_l",   "D_ell",
    NULL};

/* How many of its axes have more than one cell; -1 if there is no dataset of just that name. */
static int rank_at(const struct location *location) {
  struct dataset dataset = {0};
  struct location exact = *location;
  exact.is_default = false;
  const bool opens =
      dataset_open(&dataset, &exact, MISSING_OR_FILL) == REC_OK && dataset.format->find_beside;
  dataset_close(&dataset);
  return opens ? without_singletons(&dataset.seen).ndim : -1;
}

/* A list of numbers in that group, or else at the root. */
static bool find_list(struct location *found, const char *file, const char *group,
                      const char *name) {
  char path[PATH_BYTES] = "";
  append(path, sizeof path, "%s/%s", group, name);
  location_set(found, file, strlen(file), path);
  if (*group && rank_at(found) != 1) {
    location_set(found, file, strlen(file), name);
  }
  return rank_at(found) == 1;
}

/* FITS ignores case, so two spellings there are one dataset. */
static bool find_only_list(struct location *found, const char *file, const char *group,
                           const char *const *names) {
  int count = 0;
  for (struct location another; *names; names++) {
    if (find_list(&another, file, group, *names) &&
        (count == 0 || format_of(file) != &fits_format ||
         strcasecmp(another.dataset, found->dataset) != 0)) {
      *found = another;
      count++;
    }
  }
  return count == 1;
}

bool pair_find(struct pair *pair, const struct location *place, const struct column_names *names) {
  const int rank = rank_at(place);
  if (place->slice.text[0] && (names || rank != 1)) {
    return false; /* a slice is of one array */
  }
  char *group = memcpy(pair->group, place->dataset, sizeof pair->group);
  pair->names = names;
  if (rank >= 0 || group[strlen(group) - 1] == '/') {
    *strrchr(group, '/') = '\0';
  }
  if (names) {
    return find_list(&pair->k, place->file, group, names->each[0].text) &&
           find_list(&pair->power, place->file, group, names->each[1].text);
  }
  pair->power = *place;
  if (rank > 1 || !find_only_list(&pair->k, place->file, group, wavenumber_names)) {
    return false;
  }
  /* A mistyped name must not lead to whatever lies at the root. */
  return rank == 1 ||
         (find_only_list(&pair->power, place->file, group, power_names) &&
          (place->is_default || (strncmp(pair->power.dataset, group, strlen(group)) == 0 &&
                                 pair->power.dataset[strlen(group)] == '/')));
}

static rec_status read_list(struct table *table, int column, double *room, const struct dataset *k,
                            struct dataset *list) {
  if (k->cells != list->cells) {
    return BAD_INPUT("%s has %lld values, but %s has %lld; give one k for each%s", k->label,
                     (long long)k->cells, list->label, (long long)list->cells,
                     k->cells == list->cells + 1 ? ", at the bins' centres and not their edges"
                                                 : "");
  }
  TRY(dataset_read_all(list, room));
  table_set_column(table, column, strrchr(list->location.dataset, '/') + 1, NULL);
  table->reading_bytes += list->reading_bytes;
  return REC_OK;
}

static rec_status read_further_list(struct table *table, int column, double *room,
                                    const struct dataset *k, const struct pair *pair) {
  const char *name = pair->names->each[column].text;
  if (!*name) {
    memset(room, 0, sizeof(double) * (size_t)table->rows);
    table_set_column(table, column, "", NULL);
    return REC_OK;
  }
  struct location location;
  if (!find_list(&location, pair->k.file, pair->group, name)) {
    return BAD_INPUT("%s has no list of numbers named '%s' beside %s; correct --power-columns",
                     pair->k.file, name, pair->k.dataset);
  }
  struct dataset list = {0};
  rec_status status = dataset_open(&list, &location, MISSING_OR_FILL);
  status = status ? status : read_list(table, column, room, k, &list);
  dataset_close(&list);
  return status;
}

static rec_status read_all(struct table *table, struct dataset *k, struct dataset *power,
                           const struct pair *pair) {
  double *room = NULL;
  TRY(table_allocate(table, k->cells, pair->names ? pair->names->count : 2, power->label, &room));
  TRY(read_list(table, 0, room, k, k));
  TRY(read_list(table, 1, room, k, power));
  for (int column = 2; pair->names && column < pair->names->count; column++) {
    TRY(read_further_list(table, column, room, k, pair));
  }
  table->is_pair = true;
  return REC_OK;
}

rec_status pair_read(struct table *table, struct dataset *origin, const struct pair *pair) {
  struct dataset k = {0};
  rec_status status = dataset_open(&k, &pair->k, MISSING_OR_FILL);
  status = status ? status : dataset_open(origin, &pair->power, MISSING_OR_FILL);
  status = status ? status : read_all(table, &k, origin, pair);
  dataset_close(&k);
  return status;
}
