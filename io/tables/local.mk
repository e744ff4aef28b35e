table_sources = io/tables/fields.c io/tables/fields.h io/tables/power.c io/tables/power.h \
  io/tables/table.c io/tables/table.h
