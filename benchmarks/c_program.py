"""Compile and run the yardsticks that are written in C."""

import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.figures import Unavailable


def best_line(
    name: str, arguments: Sequence[object], repeats: int, given: bytes = b"", defines: Sequence[str] = ()
) -> list[float]:
    """The numbers that NAME.c prints in its best run. The first is a rate, by its own clock."""
    if not shutil.which("cc"):
        raise Unavailable("there is no C compiler named cc")
    source = Path(__file__).with_name(f"{name}.c")
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, name)
        options = ["-O3", "-march=native", *(f"-D{define}" for define in defines)]
        if subprocess.run(["cc", *options, source, "-o", program, "-lm"]).returncode:
            raise Unavailable(f"cc could not compile {source.name}")
        lines = [
            subprocess.check_output([program, *map(str, arguments)], input=given) for _ in range(repeats)
        ]
    return max([*map(float, line.split())] for line in lines)


def rate_and_payoff(agents: int, generations: int, repeats: int) -> tuple[float, float]:
    """Of the main job: the rounds a second, leaving out its setup, and the mean payoff."""
    rate, payoff = best_line("sarsa_baseline", [agents, generations], repeats)
    return rate, payoff
