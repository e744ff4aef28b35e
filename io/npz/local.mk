npz_sources = io/npz/export.c io/npz/functions.h io/npz/library.c io/npz/library.h io/npz/member.c

pkglib_LTLIBRARIES += reconstruct-zip.la
reconstruct_zip_la_SOURCES = io/npz/module.c
reconstruct_zip_la_LDFLAGS = $(module_flags) -export-symbols-regex '^reconstruct_zip$$'
reconstruct_zip_la_LIBADD = $(ZIP_LIBS)
CLEANFILES += reconstruct-zip.so
