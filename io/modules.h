/* Libraries that only some formats need. */
#ifndef IO_MODULES_H
#define IO_MODULES_H

/* The table reconstruct_NAME in reconstruct-NAME.so; or NULL, and a message about `format`. */
const void *load_functions(const char *name, const char *format);

#endif
