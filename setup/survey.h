/* Where the tables of a request's data sets lie, before there is a grid. */
#ifndef SETUP_SURVEY_H
#define SETUP_SURVEY_H

#include "setup/request.h"

struct survey {
  double low[3], high[3]; /* of all tables */
  double filled_share;    /* of that box, by the longest table of points or objects */
  const struct request *longest;
  int64_t rows; /* of that one, with a position */
};

/* The mean direction of the first table that is to lie on a tangent plane; or NaN. */
rec_status find_centre(const struct request *request, double *centre);

rec_status survey_tables(const struct request *request, struct survey *survey);

#endif
