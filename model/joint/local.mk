# The posterior of several fields, data sets or components.
joint_model_sources = \
  model/joint/at_points.c model/joint/at_points.h \
  model/joint/callers_operator.c model/joint/callers_operator.h model/joint/evaluation.c \
  model/joint/evaluation.h model/joint/joint.c model/joint/joint.h model/joint/matrix_operator.c \
  model/joint/matrix_operator.h model/joint/means.c model/joint/means.h model/joint/reading.c \
  model/joint/reading.h model/joint/tables.c model/joint/tables.h model/joint/units.c \
  model/joint/units.h model/joint/layout.h
