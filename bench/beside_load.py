"""Times the default threads against --threads 1, idle and beside a busy process for each core.

python bench/beside_load.py PROGRAM [SHAPE...]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

ROUNDS = 31


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run([*command, "--quiet"], check=True)
    return time.perf_counter() - start


def compare(solve: list[str], busy: int) -> str:
    load = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(busy)]
    try:
        pairs = [(seconds(solve), seconds([*solve, "--threads", "1"])) for _ in range(ROUNDS)]
    finally:
        for process in load:
            process.kill()
            process.wait()
    default, single = (statistics.median(times) for times in zip(*pairs, strict=True))
    return f"{busy} busy: {default:.3f} s over {single:.3f} s = {default / single:.2f}"


def main(program: str, shapes: list[str]) -> None:
    cores = len(os.sched_getaffinity(0))
    survey = ["--box", "1000", "--power-law", "1,-2", "--sigma", "0.03", "--holes", "0.3"]
    with tempfile.TemporaryDirectory() as folder:
        data = f"{folder}/noisy.h5"
        for shape in shapes:
            seconds([program, "simulate", "--shape", shape, *survey, "--output", data])
            solve = [program, "--input", data]
            print(shape, *(compare(solve, busy) for busy in (0, cores)), sep="    ", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:] or ["300x300", "512x512", "64x64x64", "128x128x128"])
