/* The output's group /options, and for later data sets /options_2 and so on with their own. */
#ifndef CLI_RECORD_OPTIONS_H
#define CLI_RECORD_OPTIONS_H

#include "cli/job.h"

void record_options(struct job *job);

#endif
