#include "io/fits/units.h"

#include "io/tables/names.h"

#include <string.h>
#include <strings.h>

bool unit_at(fitsfile *file, int number, struct unit *unit) {
  int kind = 0;
  int ndim = 0;
  if (fits_movabs_hdu(file, number + 1, &kind, &(int){0}) != 0) {
    return false;
  }
  const bool has_image =
      kind == IMAGE_HDU && fits_get_img_dim(file, &ndim, &(int){0}) == 0 && ndim > 0;
  const enum content otherwise = kind == IMAGE_HDU ? HOLDS_NOTHING : HOLDS_TABLE;
  *unit = (struct unit){number, has_image ? HOLDS_IMAGE : otherwise, header_text(file, "EXTNAME")};
  return true;
}

struct phrase unit_label(const struct unit *unit) {
  return unit->name.text[0] ? unit->name : key_for("", unit->number, 0);
}

bool unit_is_named(const struct unit *unit, const char *name) {
  return strcasecmp(name, unit->name.text) == 0 ||
         strcmp(name, key_for("", unit->number, 0).text) == 0 ||
         (unit->number == 0 && strcasecmp(name, "PRIMARY") == 0);
}

int find_unit(fitsfile *file, enum content content, const char *name, struct unit *unit) {
  int count = 0;
  struct unit each;
  for (int number = 0; unit_at(file, number, &each); number++) {
    if (each.content == content && (!name || unit_is_named(&each, name)) && count++ == 0) {
      *unit = each;
    }
  }
  return count > 0 && unit_at(file, unit->number, unit) ? count : 0;
}

struct unit_list list_units(fitsfile *file) {
  struct unit_list list = {""};
  int here = 0;
  fits_get_hdu_num(file, &here);
  struct unit unit;
  for (int number = 0; unit_at(file, number, &unit); number++) {
    if (unit.content != HOLDS_NOTHING) {
      append(list.text, sizeof list.text, "%s%d%s%s%s", list.text[0] ? ", " : "", number,
             unit.name.text[0] ? " " : "", unit.name.text,
             unit.content == HOLDS_TABLE ? " (a table)" : "");
    }
  }
  unit_at(file, here - 1, &unit);
  return list.text[0] ? list : (struct unit_list){"none"};
}

bool is_our_file(fitsfile *file) {
  return unit_at(file, 0, &(struct unit){0}) && header_number(file, "RECFORM", 0) > 0;
}

/* What the image at which the file stands is sure to hold, as the name of a default; "noise" or
 * "flags" if only its family is sure; or "". A MASK's 1 is as often bad as good. */
static const char *role_of(fitsfile *file, const struct unit *unit) {
  /* astropy states the kind in UTYPE, and ESO's pipelines in HDUCLAS3. */
  static const struct {
    const char *role, *names, *kinds;
  } roles[] = {{"sigma", " SIGMA ERR ERROR ERRS RMS STDDEV ", " StdDevUncertainty RMSE "},
               {"variance", " VARIANCE VAR ", " VarianceUncertainty MSE "},
               {"weight", " WEIGHT IVAR INVVAR ", " InverseVariance INVMSE "},
               {"exposure", " EXPOSURE ", ""},
               {"truth", " TRUTH ", ""},
               {"power", " POWER ", ""},
               {"psf", " PSF ", ""},
               {"noise", " UNCERT UNC NOISE STAT WHT EXP ", " INVRMSE "},
               {"flags", " MASK DQ FLAGS QUALITY QUAL BPM ", ""},
               {"data", " SCI DATA IMAGE FLUX ", ""}};
  const struct phrase kinds[] = {header_text(file, "UTYPE"), header_text(file, "HDUCLAS3")};
  const char *by_name = "";
  for (int i = 0; i < COUNT_OF(roles); i++) {
    if (is_among(kinds[0].text, roles[i].kinds) || is_among(kinds[1].text, roles[i].kinds)) {
      return roles[i].role;
    }
    by_name = is_among(unit->name.text, roles[i].names) ? roles[i].role : by_name;
  }
  return by_name;
}

static bool is_noise(const char *role) {
  return is_among(role, " sigma variance weight exposure noise ");
}

/* Among several images, for anything but the data: the only one that is sure to be what is wanted;
 * or else the first, unless the names show that it is something else. */
static bool find_companion(fitsfile *file, const char *wanted, struct unit *unit, bool *is_sure) {
  const bool wants_field = strcmp(wanted, "truth") == 0 || strcmp(wanted, "field") == 0;
  const int first = unit->number;
  int chosen = first;
  int sure = 0;
  bool first_is_doubtful = false;
  for (int number = first; unit_at(file, number, unit); number++) {
    const char *role = unit->content == HOLDS_IMAGE ? role_of(file, unit) : "";
    const bool is_kin = is_noise(wanted) ? is_noise(role) : strcmp(role, "flags") == 0;
    if (strcmp(role, wanted) == 0) {
      chosen = number;
      sure++;
    }
    first_is_doubtful |= number == first ? *role && (is_noise(wanted) || !is_kin) : is_kin;
  }
  *is_sure = sure == 1;
  return (sure == 1 || (sure == 0 && (wants_field || !first_is_doubtful))) &&
         unit_at(file, chosen, unit);
}

static rec_status refuse_missing(fitsfile *file, const struct dataset *dataset, const char *name) {
  const char *label = dataset->label;
  struct unit table;
  if (!find_unit(file, HOLDS_TABLE, name, &table)) {
    return BAD_INPUT(
        "%s has no image %s; it has %s; name an image by its EXTNAME or number, as %s:1", label,
        name ? name : "with data", list_units(file).text, label);
  }
  const bool is_healpix = strcasecmp(header_text(file, "PIXTYPE").text, "HEALPIX") == 0;
  return BAD_INPUT("%s: extension %d is a table, not an image (the file has %s); %s", label,
                   table.number, list_units(file).text,
                   is_healpix
                       ? "it is a HEALPix map, so project a patch of it onto a flat grid, as "
                         "with healpy or reproject"
                       : "give an image here, since only a spectrum can be a table");
}

rec_status choose_image(fitsfile *file, struct dataset *dataset) {
  const char *name = dataset->location.dataset + 1;
  const bool is_data = dataset->location.is_default && strcmp(name, "data") == 0;
  const bool goes_by_name = !dataset->location.is_default || (is_our_file(file) && !is_data);
  struct unit unit;
  const int count = find_unit(file, HOLDS_IMAGE, goes_by_name ? name : NULL, &unit);
  if (count == 0) {
    return refuse_missing(file, dataset, goes_by_name ? name : NULL);
  }
  bool is_sure = count == 1 || is_data;
  if (!is_sure && !goes_by_name && !find_companion(file, name, &unit, &is_sure)) {
    return BAD_INPUT(
        "%s has several images, and it is not certain which is the %s; it has %s; name "
        "one by its EXTNAME or number, as %s:1",
        dataset->label, name, list_units(file).text, dataset->label);
  }
  if (goes_by_name || (count > 1 && !is_data && is_sure)) {
    append(dataset->label, sizeof dataset->label, ":%s", goes_by_name ? name : unit.name.text);
  }
  if (!is_sure) {
    dataset_add_note(dataset, "image %d is used, the first that fits among %s", unit.number,
                     list_units(file).text);
  }
  return REC_OK;
}
