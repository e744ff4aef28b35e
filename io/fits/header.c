#include "io/fits/header.h"

#include <string.h>

struct phrase key_for(const char *stem, int first, int second) {
  struct phrase key = {""};
  append(key.text, sizeof key.text, second ? "%s%d_%d" : "%s%d", stem, first, second);
  return key;
}

struct phrase header_text(fitsfile *file, const char *key) {
  struct phrase phrase = {""};
  fits_read_key(file, TSTRING, key, phrase.text, NULL, &(int){0});
  return phrase;
}

double header_number(fitsfile *file, const char *key, double otherwise) {
  double number = 0;
  return fits_read_key(file, TDOUBLE, key, &number, NULL, &(int){0}) == 0 ? number : otherwise;
}

rec_status open_fits(const struct dataset *dataset, fitsfile **file) {
  int status = 0;
  /* Not fits_open_file, which would read brackets and URLs in the name. */
  return fits_open_diskfile(file, dataset->location.file, READONLY, &status)
             ? fits_failure(dataset, status)
             : REC_OK;
}

rec_status fits_failure(const struct dataset *dataset, int status) {
  char reason[FLEN_STATUS];
  fits_get_errstatus(status, reason);
  return status == MEMORY_ALLOCATION
             ? NO_MEMORY(dataset->label)
             : BAD_INPUT(
                   "cannot read %s: %s; the file is damaged or cut short, so copy or save it again",
                   dataset->label, reason);
}

int64_t fits_reading_bytes(fitsfile *file) {
  char driver[FLEN_FILENAME] = "";
  fits_url_type(file, driver, &(int){0});
  return (1 << 20) + (strcmp(driver, "file://") != 0 ? file->Fptr->logfilesize : 0);
}

struct phrase column_name(fitsfile *file, int column) {
  return header_text(file, key_for("TTYPE", column + 1, 0).text);
}

int64_t column_width(fitsfile *file, int column) {
  int type = 0;
  LONGLONG repeat = 0;
  fits_get_coltypell(file, column + 1, &type, &repeat, &(LONGLONG){0}, &(int){0});
  const bool is_real = type > 0 && type != TBIT && type != TLOGICAL && type != TSTRING &&
                       type != TCOMPLEX && type != TDBLCOMPLEX;
  return is_real ? repeat : 0;
}
