/* A search along a line for a step that meets the strong Wolfe conditions. */
#ifndef OPT_LINE_SEARCH_H
#define OPT_LINE_SEARCH_H

#include "opt/step.h"

struct line_point {
  double change; /* f(x + step d) - f(x) */
  double slope;  /* its derivative by step */
};

struct line_search {
  void *context;
  struct line_point (*try_step)(void *context, double step);
  double slope_fraction; /* accept |slope| <= this share of the first; small if trials are cheap */
  double rounding;       /* changes below this are noise, and the slope alone decides */
  double longest;        /* a step this long needs only to go down; 0 for no limit */
};

/* *step holds the first trial, and then the step found, which is the last one tried. */
enum step_result line_search(const struct line_search *search, double *step);

#endif
