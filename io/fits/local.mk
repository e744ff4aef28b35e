fits_sources = io/fits/carry.c io/fits/carry.h \
  io/fits/coordinates.c io/fits/coordinates.h io/fits/description.c \
  io/fits/description.h io/fits/export.c io/fits/geometry.c io/fits/geometry.h io/fits/gzip.c \
  io/fits/gzip.h io/fits/header.c io/fits/header.h io/fits/image.c \
  io/fits/rows.c io/fits/rows.h io/fits/table.c io/fits/table.h \
  io/fits/tiles.c io/fits/tiles.h io/fits/units.c io/fits/units.h io/fits/world.h \
  io/fits/placement.c io/fits/placement.h
cli_sources += cli/job_header.c cli/job_header.h
EXTRA_DIST += tests/python/test_fits_files.py
CLEANFILES += reconstruct-wcs.so

if HAVE_WCSLIB
pkglib_LTLIBRARIES += reconstruct-wcs.la
reconstruct_wcs_la_SOURCES = io/fits/wcs_module.c
reconstruct_wcs_la_CPPFLAGS = $(common_cppflags) $(WCSLIB_CFLAGS)
reconstruct_wcs_la_CFLAGS = $(serial_flags)
reconstruct_wcs_la_LDFLAGS = $(module_flags) -export-symbols-regex '^reconstruct_wcs$$'
reconstruct_wcs_la_LIBADD = $(WCSLIB_LIBS)
endif
