table_sources = io/tables/columns.c io/tables/columns.h io/tables/cross.c io/tables/cross.h \
  io/tables/fields.c io/tables/fields.h \
  io/tables/hdf5_records.c io/tables/hdf5_records.h io/tables/names.c io/tables/names.h \
  io/tables/pair.c io/tables/pair.h io/tables/power.c io/tables/power.h io/tables/source.c \
  io/tables/source.h io/tables/table.c io/tables/table.h io/tables/text.c io/tables/view.h
EXTRA_DIST += tests/python/test_tables.py
