libio_la_LIBADD = $(HDF5_LIBS) $(FORMATS_LIBS)
libio_la_SOURCES = $(fits_sources) $(table_sources) \
  io/dataset.c io/dataset.h io/export.c io/export.h io/gaps.c io/gaps.h io/hdf5_box.c \
  io/hdf5_box.h io/hdf5_chunks.c io/hdf5_chunks.h io/hdf5_dataset.c io/hdf5_file.c \
  io/hdf5_file.h io/hdf5_transfer.c io/history.c io/history.h io/location.c io/location.h \
  io/lzf.c io/npy.c io/npy.h io/npy_export.c io/output.c io/output.h

cli_sources += cli/job_noise.c
