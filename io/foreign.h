/* Well-known formats that we neither read nor write, and the way to convert each. */
#ifndef IO_FOREIGN_H
#define IO_FOREIGN_H

#include "base/error.h"

/* By its first bytes, or else by its ending. REC_OK for a file that is none of them. */
rec_status refuse_foreign_input(const char *path);

/* By its ending. */
rec_status refuse_foreign_output(const char *name);

#endif
