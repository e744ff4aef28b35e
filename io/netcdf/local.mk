if HAVE_NETCDF
netcdf_sources = io/netcdf/classic.c io/netcdf/classic.h io/netcdf/export.c io/netcdf/format.h \
  io/netcdf/frame.c io/netcdf/frame.h io/netcdf/functions.h io/netcdf/library.c \
  io/netcdf/library.h io/netcdf/variable.c io/netcdf/variable.h

pkglib_LTLIBRARIES += reconstruct-netcdf.la
reconstruct_netcdf_la_SOURCES = io/netcdf/module.c
reconstruct_netcdf_la_LDFLAGS = $(module_flags) -export-symbols-regex '^reconstruct_netcdf$$'
reconstruct_netcdf_la_LIBADD = $(NETCDF_LIBS)
CLEANFILES += reconstruct-netcdf.so
else
netcdf_sources = io/netcdf/absent.c io/netcdf/format.h
endif
