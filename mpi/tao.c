/* Our objective in a Tao: the caller's, or one of ours for the method "tao". */
#include "mpi/ranks.h"

#include <math.h>

/* TAO gives up at a value that is not finite, and backs away from a huge one. */
static PetscErrorCode evaluate(__attribute__((unused)) Tao tao, Vec x, PetscReal *value,
                               Vec gradient, void *solver) {
  const double *position = NULL;
  double *slope = NULL;
  PetscCall(VecGetArrayRead(x, &position));
  PetscCall(VecGetArray(gradient, &slope));
  *value = rec_private.evaluate(solver, position, slope);
  *value = isfinite(*value) ? *value : 1e100;
  PetscCall(VecRestoreArray(gradient, &slope));
  return VecRestoreArrayRead(x, &position);
}

static PetscErrorCode set_objective(rec_solver *solver, Tao tao, int64_t length) {
  Vec x = NULL;
  double *position = NULL;
  PetscCall(VecCreateMPI(PetscObjectComm((PetscObject)tao), (PetscInt)length, PETSC_DETERMINE, &x));
  PetscCall(VecGetArray(x, &position));
  rec_private.start(solver, position);
  PetscCall(VecRestoreArray(x, &position));
  PetscCall(TaoSetSolution(tao, x));
  PetscCall(VecDestroy(&x));
  return TaoSetObjectiveAndGradient(tao, NULL, evaluate, solver);
}

rec_status rec_petsc_install(rec_solver *solver, Tao tao) {
  struct ranks *ranks = NULL;
  TRY(ranks_of(solver, &ranks));
  struct grid grid;
  TRY(rec_private.grid_of(solver, &grid));
  TRY(check_petsc_size(grid.n[0] * grid.n[1] * 2 * (grid.n[2] / 2 + 1), "TAO's vector"));
  TRY(tao ? REC_OK : refuse(REC_BAD_INPUT, "rec_petsc_install: 'tao' is NULL; pass a valid one"));
  int64_t length = 0;
  TRY(rec_private.begin(solver, &length));
  return agree_over(ranks->comm, QUIETLY(set_objective(solver, tao, length)));
}

static rec_stop stop_for(TaoConvergedReason reason) {
  switch (reason) {
  case TAO_DIVERGED_MAXITS:
  case TAO_DIVERGED_MAXFCN:
    return REC_STOP_ITERATION_LIMIT;
  case TAO_CONVERGED_STEPTOL: /* small steps alone show nothing */
  case TAO_DIVERGED_LS_FAILURE:
  case TAO_DIVERGED_TR_REDUCTION:
    return REC_STOP_PRECISION_FLOOR;
  case TAO_DIVERGED_NAN:
    return REC_STOP_FAILED;
  default:
    return reason > 0 ? REC_STOP_CONVERGED : REC_STOP_CANCELLED;
  }
}

static PetscErrorCode take_solution(rec_solver *solver, Tao tao, rec_stop stop,
                                    rec_status *status) {
  TaoConvergedReason reason = TAO_CONTINUE_ITERATING;
  PetscInt iterations = 0;
  Vec x = NULL;
  const double *position = NULL;
  PetscCall(TaoGetConvergedReason(tao, &reason));
  PetscCall(TaoGetIterationNumber(tao, &iterations));
  PetscCall(TaoGetSolution(tao, &x));
  if (!x) {
    return PETSC_ERR_ARG_WRONGSTATE;
  }
  PetscCall(VecGetArrayRead(x, &position));
  *status = rec_private.end(solver, position, stop == REC_STOP_NONE ? stop_for(reason) : stop,
                            iterations);
  return VecRestoreArrayRead(x, &position);
}

static rec_status finish(rec_solver *solver, Tao tao, rec_stop stop) {
  rec_status status = REC_OK;
  TRY(QUIETLY(take_solution(solver, tao, stop, &status)));
  return status;
}

rec_status rec_petsc_finish(rec_solver *solver, Tao tao) {
  struct ranks *ranks = NULL;
  TRY(ranks_of(solver, &ranks));
  return tao ? finish(solver, tao, REC_STOP_NONE)
             : refuse(REC_BAD_INPUT, "rec_petsc_finish: 'tao' is NULL; pass a valid one");
}

struct watch {
  rec_solver *solver;
  PetscInt iterations;
  rec_stop stop;
};

/* Our own stopping rule, after whichever of TAO's its options have turned on. */
static PetscErrorCode judge(Tao tao, void *context) {
  struct watch *watch = context;
  PetscInt iterations = 0;
  PetscCall(TaoDefaultConvergenceTest(tao, NULL));
  PetscCall(TaoGetIterationNumber(tao, &iterations));
  if (iterations == watch->iterations) {
    return 0;
  }
  watch->iterations = iterations;
  Vec x = NULL;
  const double *position = NULL;
  PetscCall(TaoGetSolution(tao, &x));
  PetscCall(VecGetArrayRead(x, &position));
  watch->stop = rec_private.accept(watch->solver, position);
  PetscCall(VecRestoreArrayRead(x, &position));
  if (watch->stop != REC_STOP_NONE) {
    PetscCall(TaoSetConvergedReason(tao, watch->stop == REC_STOP_CONVERGED ? TAO_CONVERGED_USER
                                                                           : TAO_DIVERGED_USER));
  }
  return 0;
}

static PetscErrorCode run_tao(Tao tao, struct watch *watch) {
  PetscCall(TaoSetType(tao, TAOLMVM));
  PetscCall(TaoSetTolerances(tao, 0, 0, 0));
  PetscCall(TaoSetMaximumIterations(tao, PETSC_MAX_INT));
  PetscCall(TaoSetMaximumFunctionEvaluations(tao, PETSC_MAX_INT));
  PetscCall(TaoSetFromOptions(tao));
  PetscCall(TaoSetConvergenceTest(tao, judge, watch));
  return TaoSolve(tao);
}

rec_status ranks_solve_with_tao(struct communicator *self) {
  struct ranks *ranks = (struct ranks *)self;
  struct watch watch = {ranks->solver, 0, REC_STOP_NONE};
  Tao tao = NULL;
  rec_status status = QUIETLY(TaoCreate(ranks->comm, &tao));
  status = status ? status : rec_petsc_install(ranks->solver, tao);
  status = status ? status : agree_over(ranks->comm, QUIETLY(run_tao(tao, &watch)));
  status = status ? status : finish(ranks->solver, tao, watch.stop);
  TaoDestroy(&tao);
  return status;
}
