/* The lines of the summary that say what a solve worked out from the data. */
#ifndef CLI_FINDINGS_H
#define CLI_FINDINGS_H

#include "cli/job.h"

/* Whether a fit has made chi2 about 1 for each observed cell, whatever the data. */
bool is_chi2_forced(const struct job *job);

bool has_nonlinear_model(const struct job *job);

void print_findings(const struct job *job);

/* Further members of the JSON summary. */
void print_json_findings(const struct job *job);

#endif
