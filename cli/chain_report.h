/* What Markov chains and their fits add to the output, the summary and the JSON. */
#ifndef CLI_CHAIN_REPORT_H
#define CLI_CHAIN_REPORT_H

#include "cli/job.h"

enum { MOST_CHAIN_COLUMNS = 80 };

struct name_list {
  int count;
  struct phrase at[MOST_CHAIN_COLUMNS];
};

/* One of the report's lists with commas: "fitted" or "chain_columns". */
struct name_list reported_names(const struct job *job, const char *list);

bool samples_by_chains(const struct job *job);

/* NULL if there is none of that name. */
const double *chain_column(const struct job *job, const char *name, int64_t *rows);

/* /chain, and an attribute for each fitted number and its error. */
void record_chains(struct job *job);

void print_fitted_numbers(const struct job *job);
void print_chains(const struct job *job);
void print_json_fitted(const struct job *job);

#endif
