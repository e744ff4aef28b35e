"""The tutorial, the Python example, the man page and the completion."""

import os
import re
import runpy
import subprocess
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["BUILD_FOLDER"])


def test_the_tutorial_runs():
    blocks = re.findall(r"```(\w+)\n(.*?)```", (TOP / "docs/tutorial.md").read_text(), re.S)
    names = {}
    for language, code in blocks:
        if language == "python":
            exec(code, names)
        else:
            subprocess.run(code, shell=True, check=True)
    assert Path("noisy.png").exists()


def test_the_jax_example_recovers_its_field():
    names = runpy.run_path(str(TOP / "examples/jax_model.py"))
    assert names["result"].report["truth_error"] < 0.5


def test_the_man_page_has_every_flag():
    listed = subprocess.check_output(["reconstruct", "--help"], text=True)
    manual = (BUILD / "reconstruct.1").read_text().replace("\\-", "-")
    assert re.findall(r"^  (--\S+)", listed, re.M) == re.findall(r"^\\fB(--[\w-]+)", manual, re.M)


def test_completion_and_suggestions(program):
    def complete(*words):
        script = (
            f'. "{BUILD}/completion/reconstruct"; COMP_WORDS=(reconstruct "$@"); COMP_CWORD=$#; '
            '_reconstruct; echo "${COMPREPLY[*]}"'
        )
        return subprocess.check_output(["bash", "-c", script, "-", *words], text=True).split()

    assert complete("si") == ["simulate"]
    assert complete("--json", "--tol") == ["--tolerance"]
    assert complete("--method", "") == ["auto", "cg", "newton", "lbfgs", "tao"]
    assert "did you mean --tolerance?" in program("--tolerence 1", 2)
    assert "did you mean" not in program("--zzzz", 2)
