/* What the ranks send each other in a solve: sums, statuses, transposes and planes. */
#include "mpi/ranks.h"

#include <limits.h>

void ranks_reduce(struct communicator *self, double *values, int count, int first_maximum) {
  MPI_Comm comm = ((struct ranks *)self)->comm;
  if (first_maximum > 0) {
    MPI_Allreduce(MPI_IN_PLACE, values, first_maximum, MPI_DOUBLE, MPI_SUM, comm);
  }
  if (first_maximum < count) {
    MPI_Allreduce(MPI_IN_PLACE, values + first_maximum, count - first_maximum, MPI_DOUBLE, MPI_MAX,
                  comm);
  }
}

rec_status agree_over(MPI_Comm comm, rec_status status) {
  int first = INT_MAX;
  if (status != REC_OK) {
    MPI_Comm_rank(comm, &first);
  }
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm);
  if (first == INT_MAX) {
    return REC_OK;
  }
  struct {
    rec_status status;
    char message[4096];
  } failure = {status, ""};
  snprintf(failure.message, sizeof failure.message, "%s", rec_error());
  MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, comm);
  return rec_private.fail(failure.status, failure.message);
}

rec_status ranks_agree(struct communicator *self, rec_status status) {
  return agree_over(((struct ranks *)self)->comm, status);
}

/* The blocks form a square matrix with one row on each rank. The two flags spare FFTW the local
 * transposes, of which there is nothing to do. It only moves the numbers, so doubles serve floats
 * too. */
rec_status ranks_connect(struct communicator *self, enum precision precision,
                         const struct exchanges *exchanges) {
  struct ranks *ranks = (struct ranks *)self;
  const int64_t doubles = exchanges->block_bytes / (int64_t)sizeof(double);
  if (doubles * self->ranks > INT_MAX) {
    return refuse(
        REC_BAD_INPUT,
        "a rank's slab is over 16 GiB, more than MPI can count in a transpose; use more ranks");
  }
  fftw_mpi_init();
  for (int from = 0; from < 2; from++) {
    ranks->transposes[precision][from] = fftw_mpi_plan_many_transpose(
        self->ranks, self->ranks, doubles, 1, 1, exchanges->buffers[from],
        exchanges->buffers[!from], ranks->comm,
        FFTW_ESTIMATE | FFTW_DESTROY_INPUT | FFTW_MPI_TRANSPOSED_IN | FFTW_MPI_TRANSPOSED_OUT);
  }

  return ranks->transposes[precision][0] && ranks->transposes[precision][1]
             ? REC_OK
             : refuse(REC_SYSTEM_FAILURE,
                      "FFTW cannot plan a transpose; link the standard FFTW 3 library");
}

void ranks_disconnect(struct communicator *self, enum precision precision) {
  struct ranks *ranks = (struct ranks *)self;
  for (int from = 0; from < 2; from++) {
    fftw_destroy_plan(ranks->transposes[precision][from]);
    ranks->transposes[precision][from] = NULL;
  }
}

void ranks_transpose(struct communicator *self, enum precision precision, int from) {
  fftw_execute(((struct ranks *)self)->transposes[precision][from]);
}

static int words_in(struct parcel parcel) {
  return (int)(parcel.bytes / (int64_t)sizeof(uint32_t));
}

static int partner_for(struct parcel parcel) {
  return parcel.bytes > 0 ? parcel.rank : MPI_PROC_NULL;
}

void ranks_swap(struct communicator *self, struct parcel sent, struct parcel received) {
  MPI_Sendrecv(sent.values, words_in(sent), MPI_UINT32_T, partner_for(sent), 0, received.values,
               words_in(received), MPI_UINT32_T, partner_for(received), 0,
               ((struct ranks *)self)->comm, MPI_STATUS_IGNORE);
}
