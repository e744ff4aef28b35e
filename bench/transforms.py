"""Times a solve and one transform under each --fft, beside ducc0's transform of the same size.

python bench/transforms.py PROGRAM [--threads N] [--rounds N] [SHAPE...]

Our transform is an iteration's time over the transforms in it, so it includes the kernels that
are fused with them. That of ducc0 is the mean of a bare r2c and c2r. Each figure is the least of
its rounds, in which the contenders take turns.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable

import ducc0  # type: ignore[import-not-found, unused-ignore]
import numpy as np

SHAPES = ["128x128x128", "250x250x250", "256x256x256", "1024x1024", "2x500009"]
SURVEY = ["--power-law", "1,-2", "--sigma", "0.03", "--holes", "0.3"]
STOPPED_EARLY = 3


def report_of(command: list[str]) -> dict[str, float]:
    run = subprocess.run([*command, "--json", "--quiet"], capture_output=True, check=False)
    if run.returncode not in (0, STOPPED_EARLY):
        raise SystemExit(run.stderr.decode())
    report: dict[str, float] = json.loads(run.stdout)
    return report


def transforms_in_an_iteration(program: str, folder: str) -> float:
    solve = simulate(program, "64x64", folder)
    one, two = (report_of([*solve, "--max-iterations", limit])["ffts"] for limit in "12")
    return two - one


def simulate(program: str, shape: str, folder: str) -> list[str]:
    """Returns the command that solves the simulation."""
    data = f"{folder}/noisy.h5"
    grid = ["--shape", shape, "--box", shape.replace("x", ",")]
    subprocess.run([program, "simulate", *grid, *SURVEY, "--output", data, "--quiet"], check=True)
    return [program, "--input", data, "--backend", "cpu"]


def ducc_timer(shape: str, threads: int) -> Callable[[], float]:
    cells = np.random.default_rng(1).normal(size=[int(side) for side in shape.split("x")])
    modes = ducc0.fft.r2c(cells, nthreads=threads)

    def seconds() -> float:
        start = time.perf_counter()
        ducc0.fft.r2c(cells, out=modes, nthreads=threads)
        ducc0.fft.c2r(
            modes,
            lastsize=cells.shape[-1],
            forward=False,
            inorm=2,
            out=cells,
            nthreads=threads,
            allow_overwriting_input=True,
        )
        return (time.perf_counter() - start) / 2

    return lambda: sum(seconds() for _ in range(4)) / 4


def table_row(program: str, shape: str, threads: int, rounds: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        transforms = transforms_in_an_iteration(program, folder)
        solve = [*simulate(program, shape, folder), "--threads", str(threads), "--fft"]
        wise = [*solve, "fftw", "--wisdom", f"{folder}/wisdom"]
        first, later = (report_of([*wise, "--max-iterations", "0"])["seconds"] for _ in range(2))
        commands = [[*solve, "fftw"], wise, [*solve, "simd"]]
        ducc = ducc_timer(shape, threads)
        results = [([report_of(command) for command in commands], ducc()) for _ in range(rounds)]
    contenders = list(zip(*(reports for reports, _ in results), strict=True))
    solves = [min(report["seconds"] for report in reports) for reports in contenders]
    each = [
        min(report["iteration_seconds"] / report["iterations"] / transforms for report in reports)
        for reports in contenders
    ]
    each.append(min(seconds for _, seconds in results))
    figures = [f"{seconds:.2f}" for seconds in solves] + [f"{1e3 * s:.1f}" for s in each]
    return f"| {shape} | {' | '.join(figures)} | {first - later:.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("shapes", nargs="*", default=SHAPES)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_intermixed_args()
    print(
        "| grid | solve, s: fftw | with wisdom | simd "
        "| transform, ms: fftw | with wisdom | simd | ducc0 | measuring, s |"
    )
    print("|---" * 9 + "|")
    for shape in arguments.shapes:
        print(table_row(arguments.program, shape, arguments.threads, arguments.rounds), flush=True)


if __name__ == "__main__":
    main()
