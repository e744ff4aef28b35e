table_sources = io/tables/columns.c io/tables/columns.h io/tables/cross.c io/tables/cross.h \
  io/tables/fields.c io/tables/fields.h \
  io/tables/hdf5_records.c io/tables/hdf5_records.h io/tables/names.c io/tables/names.h \
  io/tables/pair.c io/tables/pair.h io/tables/power.c io/tables/power.h io/tables/source.c \
  io/tables/source.h io/tables/table.c io/tables/table.h io/tables/text.c io/tables/view.h \
  io/tables/array_choice.c io/tables/array_choice.h io/tables/array_rows.c io/tables/array_rows.h \
  io/tables/compound_rows.c io/tables/compound_rows.h io/tables/lines.c io/tables/lines.h \
  io/tables/npy_rows.c io/tables/npy_rows.h io/tables/row_source.c io/tables/row_source.h \
  io/tables/rows.c io/tables/rows.h io/tables/spool.c io/tables/spool.h \
  io/tables/text_header.c io/tables/text_header.h io/tables/text_layout.c io/tables/text_layout.h \
  io/tables/text_rows.c io/tables/text_rows.h
EXTRA_DIST += tests/python/test_tables.py
