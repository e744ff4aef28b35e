/* The program as the ranks of MPI_COMM_WORLD. */
#include "cli/processes.h"

#include "mpi/ranks.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { MOST_PETSC_WORDS = 256 };

static int rank;

static bool is_flag(const char *word) {
  return word[0] == '-' && (word[1] == '-' || isalpha((unsigned char)word[1]));
}

/* Those with one dash, and their values, are PETSc's. */
rec_status processes_start(int *count, char **words) {
  static char *for_petsc[MOST_PETSC_WORDS + 1] = {"reconstruct-mpi", "-no_signal_handler"};
  static int petsc_count = 2;
  int kept = 1;
  bool is_petscs = false;
  for (int i = 1; i < *count; i++) {
    is_petscs = is_flag(words[i]) ? words[i][1] != '-' && words[i][2] : is_petscs;
    *(is_petscs && petsc_count < MOST_PETSC_WORDS ? &for_petsc[petsc_count++] : &words[kept++]) =
        words[i];
  }
  *count = kept;

  int provided = 0;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  char **list = for_petsc;
  if (PetscInitialize(&petsc_count, &list, NULL, NULL)) {
    return BAD_INPUT("PETSc does not start; check its options");
  }
  if (rank > 0 && !freopen("/dev/null", "w", stdout)) {
    return FAIL(REC_SYSTEM_FAILURE, "cannot open /dev/null; check the node");
  }
  return REC_OK;
}

/* MPI_Finalize would have HDF5 close a file that it failed to write, which can hang or crash. */
void processes_end(rec_status status) {
  MPI_Barrier(MPI_COMM_WORLD);
  if (status == REC_SYSTEM_FAILURE) {
    _exit(status);
  }
  PetscFinalize();
  MPI_Finalize();
}

rec_status processes_check(void) { return REC_OK; }

bool is_first_process(void) { return rank == 0; }

rec_status processes_agree(rec_status status) { return agree_over(MPI_COMM_WORLD, status); }

void processes_sum(double *values, int count) {
  MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

rec_status processes_create_solver(rec_solver **solver, int ndim, const int64_t *shape,
                                   const double *box) {
  return rec_petsc_create(solver, MPI_COMM_WORLD, ndim, shape, box);
}

/* The first rank writes the rest alone, since parallel HDF5 takes no strings of variable length. */
rec_status processes_share(struct output *output) {
  output_close(output);
  if (rank == 0 && access(output->temporary, W_OK) != 0) {
    output_fail(output, strerror(errno));
  }
  TRY(processes_agree(output_status(output)));
  char path[sizeof output->temporary];
  memcpy(path, output->temporary, sizeof path);
  MPI_Bcast(path, sizeof path, MPI_CHAR, 0, MPI_COMM_WORLD);
  TRY(processes_agree(
      access(path, W_OK) == 0
          ? REC_OK
          : BAD_INPUT(
                "rank %d cannot reach %s; give an --output on a file system that all nodes share",
                rank, output->name)));
  const hid_t file_access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_mpio(file_access, MPI_COMM_WORLD, MPI_INFO_NULL);
  output->file = output_check(output, H5Fopen(path, H5F_ACC_RDWR, file_access));
  output->is_shared = true;
  H5Pclose(file_access);
  return processes_agree(output_status(output));
}

rec_status processes_unshare(struct output *output) {
  TRY(processes_agree(output_status(output)));
  output_check(output, H5Fflush(output->file, H5F_SCOPE_LOCAL));
  TRY(processes_agree(output_status(output)));
  output_close(output);
  output->is_shared = false;
  TRY(processes_agree(output_status(output)));
  if (rank == 0) {
    output->file = output_check(output, H5Fopen(output->temporary, H5F_ACC_RDWR, H5P_DEFAULT));
  }
  return processes_agree(output_status(output));
}
