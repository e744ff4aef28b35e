#include "io/tables/names.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { LINE_BYTES = 256 };

/* Lower case, without blanks or markup, and with one spelling of each symbol: "$\ell (\ell + 1)
 * C_\ell / 2 \pi$" gives "l(l+1)cl/2pi". */
static void simplify(const char *text, size_t length, char plain[LINE_BYTES]) {
  static const char *const spellings[][2] = {
      {"ell", "l"}, {"\u2113", "l"}, {"\u03C0", "pi"}, {"\u0394", "delta"}, {".0", ""}};
  plain[0] = '\0';
  for (const char *at = text; at < text + length;) {
    int i = 0;
    while (i < COUNT_OF(spellings) &&
           strncasecmp(at, spellings[i][0], strlen(spellings[i][0])) != 0) {
      i++;
    }
    if (i < COUNT_OF(spellings)) {
      append(plain, LINE_BYTES, "%s", spellings[i][1]);
    } else if (!strchr(" \t_*^.\\${}", *at)) {
      append(plain, LINE_BYTES, "%c", tolower((unsigned char)*at));
    }
    at += i < COUNT_OF(spellings) ? strlen(spellings[i][0]) : 1;
  }
}

bool is_among(const char *word, const char *list) {
  char padded[LINE_BYTES + 2] = "";
  append(padded, sizeof padded, " %s ", word);
  return strcasestr(list, padded) != NULL;
}

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

static bool is_wavenumber(const char *stem) {
  static const char endings[] = " min max lo low lower hi high upper left right mid cen cent "
                                "center centre centers eff mean avg bin bins vals values s ";
  return is_among(stem, " k kh l wavenumber wavenumbers multipole ") ||
         ((stem[0] == 'k' || stem[0] == 'l') && is_among(stem + 1, endings));
}

enum meaning meaning_of(const char *name) {
  char whole[LINE_BYTES];
  char stem[LINE_BYTES]; /* the leading letters */
  size_t letters = 0;
  while (isalpha((unsigned char)name[letters]) || (name[letters] && strchr("$\\", name[letters])) ||
         (name[letters] & 0x80)) {
    letters++;
  }
  simplify(name, strlen(name), whole);
  simplify(name, letters, stem);
  if (strstr(whole, "log") || starts_with(whole, "ln")) {
    return MEANS_LOGARITHM;
  }
  if (strstr(whole, "l(l+1)") || is_among(stem, " dl dls dltt dlee dlbb ") ||
      (is_among(stem, " d ") && starts_with(whole, "dl"))) {
    return MEANS_DL;
  }
  if (starts_with(whole, "delta") || starts_with(whole, "k3p") || starts_with(whole, "k2p")) {
    return MEANS_DELTA2;
  }
  if (is_wavenumber(stem) && name[letters] != '=') {
    return MEANS_WAVENUMBER;
  }
  /* With a number, as in z=0, it labels one of several spectra. */
  if (!strpbrk(whole, "0123456789") &&
      (strstr(whole, "modes") ||
       is_among(stem, " nmode nk count counts npairs z redshift mu r theta xi "))) {
    return MEANS_NEITHER;
  }
  if (is_among(stem, " tt ee bb te txt exe bxb txe ")) {
    return MEANS_CMB;
  }
  if (is_among(stem, " pp pxp ")) {
    return MEANS_POTENTIAL;
  }
  const bool is_error = strstr(whole, "err") || strstr(whole, "sig") || strstr(whole, "std");
  const bool is_power = is_among(stem, " p pk ps plin pnl power spectrum cl cls cltt clee clbb ") ||
                        (is_among(stem, " c ") && starts_with(whole, "cl"));
  return is_power && !is_error ? MEANS_POWER : MEANS_UNKNOWN;
}

static enum claim claim_of_line(const char *line, size_t length) {
  static const char *const hedges[] = {"not", "without", "divid", "remov", "(l+1)]2", "(l+1))2"};
  char plain[LINE_BYTES];
  simplify(line, length, plain);
  if (!strstr(plain, "l(l+1)") || !strstr(plain, "2pi")) {
    return CLAIMS_NOTHING;
  }
  for (int i = 0; i < COUNT_OF(hedges); i++) {
    if (strstr(plain, hedges[i])) {
      return MENTIONS_DL;
    }
  }
  return CLAIMS_DL;
}

enum claim claim_of(const char *title) {
  enum claim strongest = CLAIMS_NOTHING;
  for (const char *line = title; *line;) {
    const size_t length = strcspn(line, "\n");
    const enum claim claim = claim_of_line(line, length);
    strongest = claim > strongest ? claim : strongest;
    line += length + (line[length] != '\0');
  }
  return strongest;
}

int name_closeness(const char *own, const char *name) {
  const size_t length = strlen(name);
  if (strncasecmp(own, name, length) != 0 || (own[length] && !strchr(" [(", own[length]))) {
    return 0;
  }
  return 1 + (strncmp(own, name, length) == 0) + 2 * !own[length];
}
