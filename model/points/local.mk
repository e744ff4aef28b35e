# Tables of points, and the operator that observes at them.
point_model_sources = \
  model/points/catalogue.c model/points/catalogue.h model/points/interpolation.c \
  model/points/interpolation.h model/points/layout.h model/points/point_set.c \
  model/points/point_set.h model/points/sky.c model/points/sky.h model/points/sorting.c \
  model/points/sorting.h model/points/table.c model/points/table.h
