#include "base/machine.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/job_open.h"
#include "selftest/selftest.h"

#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>

static rec_status run_command(struct job *job, const struct command_line *line) {
  const struct arguments *arguments = line->sets;
  TRY(arguments->command == PLAN ? REC_OK : processes_check());
  TRY(job_open(job, line));
  if (arguments->command == SIMULATE) {
    return command_simulate(job);
  }
  return arguments->command == PLAN ? command_plan(job) : command_solve(job);
}

static rec_status run(int count, char **words) {
  static struct command_line line;
  static struct job job;
  TRY(command_line_parse(&line, count, words));
  const struct arguments *arguments = line.sets;
  if (arguments->flag[FLAG_HELP]) {
    print_help();
    return REC_OK;
  }
  if (arguments->flag[FLAG_VERSION]) {
    printf("reconstruct %s\n", rec_version());
    return REC_OK;
  }
  if (arguments->command == SELFTEST) {
    const char *backend = given_option(arguments, "backend");
    return selftest(backend ? backend : "auto", stdout);
  }
  const rec_status status = run_command(&job, &line);
  job_close(&job);
  return status;
}

/* What HDF5 and CFITSIO take to open the inputs, before there is a plan. */
static const int64_t bytes_to_start = 16 << 20;

int main(int count, char **words) {
  if (machine_address_room() < bytes_to_start) {
    fputs(
        "reconstruct: `ulimit -v` or `ulimit -d` leaves no memory to start in; raise that limit\n",
        stderr);
    return REC_NO_MEMORY;
  }
#ifdef M_ARENA_MAX
  mallopt(M_ARENA_MAX, 1); /* or each thread may take 64 MiB of addresses that no plan counts */
#endif
  hdf5_start();
  rec_status status = processes_start(&count, words);
  status = status ? status : run(count, words);
  if ((fflush(stdout) != 0 || ferror(stdout)) && status == REC_OK) {
    status = FAIL(REC_SYSTEM_FAILURE, "cannot write to stdout: %s; check where it goes",
                  strerror(errno));
  }
  status = processes_agree(status);
  if (status != REC_OK && is_first_process()) {
    fprintf(stderr, "reconstruct: %s\n", rec_error());
  }
  processes_end(status);
  return (int)status;
}
