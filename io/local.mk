include io/netcdf/local.mk
include io/npz/local.mk

libio_la_LIBADD = $(HDF5_LIBS) $(FORMATS_LIBS)
libio_la_SOURCES = $(fits_sources) $(netcdf_sources) $(npz_sources) $(table_sources) \
  io/alignment.c io/alignment.h io/axes.c io/axes.h io/box.c io/box.h io/box_attributes.c \
  io/box_coordinates.c io/box_sources.h io/chunk_cache.c io/chunk_cache.h io/complex.c io/complex.h \
  io/hdf5_complex.c io/hdf5_complex.h io/location_list.c io/location_list.h io/conventions.c \
  io/conventions.h io/coordinate.c io/coordinate.h io/dataset.c io/dataset.h io/element.c \
  io/element.h io/export.c io/export.h io/foreign.c io/foreign.h io/format_of.c \
  io/gaps.c io/gaps.h io/hdf5_arrays.c io/hdf5_arrays.h \
  io/hdf5_attributes.c io/hdf5_attributes.h io/hdf5_chunks.c io/hdf5_chunks.h io/hdf5_dataset.c \
  io/hdf5_file.c io/hdf5_file.h io/hdf5_transfer.c io/history.c io/history.h io/listing.c \
  io/listing.h io/location.c io/location.h io/lzf.c io/modules.c io/modules.h io/npy.c io/npy.h \
  io/npy_export.c io/output.c io/output.h io/raw.c io/slice.c io/slice.h
EXTRA_DIST += tests/python/test_grids.py tests/python/test_netcdf.py
