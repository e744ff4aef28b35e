/* The type of the numbers in a file. */
#ifndef IO_ELEMENT_H
#define IO_ELEMENT_H

#include <stdbool.h>
#include <stdint.h>

struct element {
  char order, kind; /* as in NumPy's '<f8'; an order other than < or > is the machine's */
  int bytes;
};

/* NumPy's names, such as >f4 or uint16. False unless it is a real, integer or boolean type. */
bool element_parse(const char *text, struct element *element);

/* Turns the elements that are packed at the start of `values` into doubles. */
bool element_widen(const struct element *element, int64_t count, double *values);

#endif
