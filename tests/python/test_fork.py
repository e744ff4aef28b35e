"""Solvers in a child process, which has their memory but none of their threads."""

import gc
import multiprocessing
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import reconstruct

pytestmark = pytest.mark.filterwarnings("ignore:chi2", "ignore:.*fork:DeprecationWarning")
DATA = np.random.default_rng(0).standard_normal((64, 64, 64))
DATA[:9] = np.nan


def new_solver(**settings: Any) -> reconstruct.Solver:
    defaults = {"data": DATA, "sigma": 1, "power": lambda k: 1 / k, "threads": 2}
    return reconstruct.Solver(DATA.shape, 64, **defaults | settings)


def assert_passes_in_child(check: Callable[[], None]) -> None:
    child = multiprocessing.get_context("fork").Process(target=check)
    child.start()
    child.join(60)
    child.kill()
    child.join()
    assert child.exitcode == 0


def assert_refused_in_child(solver: reconstruct.Solver, cause: str) -> None:
    def check() -> None:
        for use in (solver.solve, solver.plan, lambda: solver.set(tolerance=0.1)):
            with pytest.raises(reconstruct.BadInput, match=cause):
                use()
        solver.close()

    assert_passes_in_child(check)


def test_an_idle_solver_works_in_the_child() -> None:
    solver = new_solver(samples=1, diagnostics=True)
    spares = [new_solver(), new_solver()]
    field = solver.solve().field
    for spare in spares:
        spare.solve()

    def check() -> None:
        assert next(solver.samples(1)).shape == DATA.shape
        np.testing.assert_array_equal(solver.solve().field, field)
        np.testing.assert_array_equal(new_solver().solve().field, field)
        assert_passes_in_child(lambda: np.testing.assert_array_equal(solver.solve().field, field))
        spares.pop().close()
        spares.clear()
        gc.collect()

    assert_passes_in_child(check)
    np.testing.assert_array_equal(solver.solve().field, field)


def test_a_solver_forked_in_mid_solve_says_so() -> None:
    started, forked = threading.Event(), threading.Event()
    results = []

    def pause(_progress: reconstruct.Progress) -> None:
        started.set()
        forked.wait()

    solver = new_solver(progress=pause)
    thread = threading.Thread(target=lambda: results.append(solver.solve()))
    thread.start()
    started.wait()
    try:
        assert_refused_in_child(solver, "was running when")
    finally:
        forked.set()
        thread.join()
    assert results[0].converged


def test_a_cuda_solver_says_that_it_cannot_cross(monkeypatch: pytest.MonkeyPatch) -> None:
    double = Path(os.environ["BUILD_FOLDER"], "tests/.libs/cuda-double.so")
    monkeypatch.setenv("RECONSTRUCT_CUDA_MODULE", str(double))
    with reconstruct.Solver((8, 8), 8, sigma=1, power=lambda k: 1 / k, backend="cuda") as solver:
        field = solver.solve(DATA[-1, :8, :8]).field
        assert_refused_in_child(solver, "CUDA")
        np.testing.assert_array_equal(solver.solve().field, field)
