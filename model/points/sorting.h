/* Sorts points by their cell, in C order, and keeps the table's order within each. */
#ifndef MODEL_POINTS_SORTING_H
#define MODEL_POINTS_SORTING_H

#include "engine/points.h"

struct unsorted_points {
  const struct point_places *places;
  int64_t count;
  uint32_t *sorted_at;   /* where each is to go */
  void *spare;           /* 8 bytes for each */
  int64_t *column_start; /* to work in: one more than a row has cells */
};

/* Sorts the places, and sets their rows' starts and `sorted_at`. */
void sort_points(const struct unsorted_points *points);

/* These two come after that. The second counts the points that lie where an earlier one does. */
void sort_column(const struct unsorted_points *points, double *column);
int64_t count_repeats(const struct unsorted_points *points);

/* The same for points that lie in one place, on any number of ranks. */
uint64_t hash_of_place(const struct point_places *places, int64_t point);

#endif
