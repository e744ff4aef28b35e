#ifndef IO_FITS_GZIP_H
#define IO_FITS_GZIP_H

/* Compresses one file into another, piece by piece. Returns why it failed, or NULL. */
const char *gzip_file(const char *source, const char *destination);

#endif
