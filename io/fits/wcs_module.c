/* The only file that calls wcslib. */
#include "io/fits/world.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <wcs.h>
#include <wcserr.h>
#include <wcsfix.h>
#include <wcshdr.h>
#include <wcsunits.h>

enum { S_IS_SECONDS = 1 }; /* for wcsfix, and not siemens */

static bool fail(struct world *world, const char *reason) {
  snprintf(world->failure.text, sizeof world->failure.text, "%s", reason);
  return false;
}

static bool fail_as(struct world *world, const struct wcsprm *wcs, int status) {
  return fail(world, wcs->err && wcs->err->msg ? wcs->err->msg : wcs_errmsg[status]);
}

/* Spellings of angles that wcsfix does not know. */
static void respell_unit(char *unit) {
  static const char *const spellings[][2] = {
      {"degrees", "deg"}, {"arcminutes", "arcmin"}, {"arcseconds", "arcsec"}, {"radians", "rad"}};
  for (int i = 0; i < COUNT_OF(spellings); i++) {
    const size_t shortest = strlen(spellings[i][1]);
    if (strlen(unit) >= shortest && strncasecmp(unit, spellings[i][0], strlen(unit)) == 0) {
      memcpy(unit, spellings[i][1], shortest + 1);
    }
  }
}

/* "RA---" with no projection is "RA". */
static void trim_type(char *type) {
  for (size_t length = strlen(type); length > 0 && type[length - 1] == '-'; length--) {
    type[length - 1] = '\0';
  }
}

/* Beside a CD matrix for the sky, a further axis often has only CDELT, which wcsfix would drop. */
static void complete_matrix(struct wcsprm *wcs, int axis) {
  double sum = 0;
  for (int i = 0; i < wcs->naxis; i++) {
    sum += fabs(wcs->cd[i * wcs->naxis + axis]) + fabs(wcs->cd[axis * wcs->naxis + i]);
  }
  if (sum == 0) {
    wcs->cd[axis * wcs->naxis + axis] = wcs->cdelt[axis];
  }
}

/* SCAMP calls its polynomial projection TAN, and wcslib calls it TPV. Beside SIP it is a repeat. */
static void rename_scamp_projection(struct wcsprm *wcs) {
  bool has_polynomial = false;
  for (int i = 0; i < wcs->npv; i++) {
    has_polynomial |= wcs->pv[i].m > 4;
  }
  for (int i = 0; has_polynomial && i < wcs->naxis; i++) {
    if (strlen(wcs->ctype[i]) >= 8 && strncmp(wcs->ctype[i] + 4, "-TAN", 4) == 0) {
      if (wcs->lin.dispre) {
        wcs->npv = 0;
      } else {
        memcpy(wcs->ctype[i] + 4, "-TPV", sizeof "-TPV");
      }
    }
  }
}

/* The other axes are left out, so that nothing wrong with a lone Stokes or frequency matters. */
static bool extract_axes(struct world *world, struct wcsprm *whole, struct wcsprm *part) {
  for (int i = 0; i < whole->naxis; i++) {
    respell_unit(whole->cunit[i]);
    trim_type(whole->ctype[i]);
    complete_matrix(whole, i);
  }
  rename_scamp_projection(whole);
  int numbers[100] = {0}; /* a header has at most 99 */
  for (int i = 0; i < world->count; i++) {
    numbers[i] = world->axes[i].number;
    if (numbers[i] <= whole->naxis && strstr(whole->ctype[numbers[i] - 1], "-TAB")) {
      return fail(world, "an axis is tabulated");
    }
  }
  numbers[world->count] = WCSSUB_CELESTIAL;
  int count = world->count + 1;
  const int status = wcssub(1, whole, &count, numbers, part);
  if (status || count > MOST_WORLD_AXES) {
    return status ? fail_as(world, part, status) : fail(world, "it has too many axes of the sky");
  }
  for (; world->count < count; world->count++) {
    world->axes[world->count] = (struct world_axis){.number = numbers[world->count], .length = 1};
  }
  return true;
}

static void describe_axis(const struct wcsprm *wcs, int index, struct world_axis *axis) {
  const int family = wcs->types[index] / 1000;
  const int member = wcs->types[index] % 10;
  const enum world_kind otherwise = family == 3 ? WORLD_SPECTRAL : WORLD_LINEAR;
  const enum world_kind of_sky = member == 0 ? WORLD_LONGITUDE : WORLD_LATITUDE;
  axis->kind = family == 2 && member < 2 ? of_sky : otherwise;
  snprintf(axis->type.text, sizeof axis->type.text, "%s", wcs->ctype[index]);
  snprintf(axis->unit.text, sizeof axis->unit.text, "%s", wcs->cunit[index]);
  axis->step = 0;
  for (int i = 0; i < wcs->naxis; i++) {
    axis->step = hypot(axis->step, wcs->cdelt[i] * wcs->pc[i * wcs->naxis + index]);
  }
}

static bool solve(struct world *world, struct wcsprm *wcs) {
  int lengths[MOST_WORLD_AXES];
  for (int i = 0; i < world->count; i++) {
    lengths[i] = world->axes[i].length;
  }
  wcsfix(S_IS_SECONDS, lengths, wcs, (int[NWCSFIX]){0}); /* what it cannot mend, wcsset reports */
  /* Only here, since elsewhere wcslib loses the memory of its messages. */
  wcserr_enable(1);
  const int status = wcsset(wcs);
  wcserr_enable(0);
  if (status == 0 && wcs->lng >= 0 && wcs->cel.prj.category == CYLINDRICAL) {
    wcsbchk(wcs, 0); /* a cut-out may lie over 180 degrees from its reference point */
  }
  for (int i = 0; status == 0 && i < world->count; i++) {
    describe_axis(wcs, i, &world->axes[i]);
  }
  return status == 0 || fail_as(world, wcs, status);
}

static bool open_world(struct world *world, char *header, int cards) {
  struct wcsprm *part = world->solution = calloc(1, sizeof *part);
  if (!part) {
    return fail(world, "no memory is left");
  }
  part->flag = -1;
  int count = 0;
  struct wcsprm *all = NULL;
  const int status = wcspih(header, cards, WCSHDR_all, 0, &(int){0}, &count, &all);
  const bool is_extracted = status == 0 && count > 0 && all[0].alt[0] == ' '
                                ? extract_axes(world, &all[0], part)
                                : fail(world, "their keywords are malformed");
  wcsvfree(&count, &all);
  return is_extracted && solve(world, part);
}

static void close_world(struct world *world) {
  if (world->solution) {
    wcsfree(world->solution);
    free(world->solution);
  }
  world->solution = NULL;
}

static bool locate(const struct world *world, const double *pixel, double *coordinates) {
  double intermediate[MOST_WORLD_AXES];
  return wcsp2s(world->solution, 1, MOST_WORLD_AXES, pixel, intermediate, &(double){0},
                &(double){0}, coordinates, &(int){0}) == 0;
}

static double convert(const char *unit, const char *wanted) {
  double scale = 0;
  double offset = 0;
  double power = 0;
  if (strcmp(unit, wanted) == 0) {
    return 1; /* even one that is not standard, such as Mpc/h */
  }
  return wcsunitse(unit, wanted, &scale, &offset, &power, NULL) == 0 && offset == 0 && power == 1
             ? scale
             : 0;
}

const struct wcs_module reconstruct_wcs = {open_world, close_world, locate, convert};
