"""Starting up

Each time is a whole process's. The tiny run is the main model with 20 agents, 2 replicates and 10
generations. The first run starts from an empty `NUMBA_CACHE_DIR` and is timed once; the others are the best
of five. coopsim's bytecode is written first, as pip does for the packages that it installs.
"""

import compileall
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import coopsim
from benchmarks.figures import Figure
from benchmarks.models import main_model
from benchmarks.timing import Effort, in_fresh_process, play, timed

TINY = {"size": 20, "replicates": 2, "generations": 10}


def python(*arguments: str | Path) -> str:
    """Run Python, and give its standard error."""
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stderr


def command_seconds(*arguments: str | Path, repeats: int = 1) -> float:
    return timed(lambda: python("-m", "coopsim", *arguments), repeats)[0]


def run_seconds(file: Path, *options: str, repeats: int = 1) -> float:
    """`coopsim run`, each time into a new folder."""
    return min(
        command_seconds("run", file, "--out", tempfile.mkdtemp(dir=file.parent), *options)
        for _ in range(repeats)
    )


def _compilations() -> int:
    from numba.core import event

    with event.install_recorder("numba:compile") as recorder:
        play(main_model(**TINY))
    return sum(happening.is_start for _, happening in recorder.buffer)


def measure(effort: Effort) -> Iterator[Figure]:
    repeats, imports = effort.repeats(5), "Importing numba and pandas"
    compileall.compile_dir(Path(coopsim.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, NUMBA_CACHE_DIR=f"{folder}/cache"):
        file = Path(folder, "tiny.toml")
        file.write_text(main_model(**TINY).to_toml(), encoding="utf-8")
        yield Figure("The first tiny run, which compiles", run_seconds(file, "--no-report"), "s")
        yield Figure("Compiled by a second process", in_fresh_process(_compilations), "functions", at_most=0)
        yield Figure(imports, timed(lambda: python("-c", "import numba, pandas"), repeats)[0], "s")
        seconds = run_seconds(file, "--no-report", repeats=repeats)
        yield Figure("A tiny `coopsim run --no-report`", seconds, "s", imports, at_most=2)
        yield Figure(
            "A tiny `coopsim run`, with its report", run_seconds(file, repeats=repeats), "s", imports
        )
    yield Figure("`coopsim --help`", command_seconds("--help", repeats=repeats), "s", imports)
    heavy = re.findall(r"\| +(numba|pandas)$", python("-X", "importtime", "-m", "coopsim", "--help"), re.M)
    yield Figure("Of numba and pandas, `--help` imports", len(heavy), "modules", at_most=0)
