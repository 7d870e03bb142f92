from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pandas as pd

from coopsim import theory
from coopsim.catalog.verdicts import Claim, below, checks, exact, near, sampled
from coopsim.public_results import Results
from coopsim.results.intervals import Limits

PERIOD = 30.28836
MEANS = {"cooperation": 1 / 3, "environment": 1 / 2}
RANGES = {"cooperation": (0.2, 0.5), "environment": (0.445895, 0.554105)}
DIGITS = 1e-6


def orbit(results: Results) -> pd.DataFrame:
    """One period by the replicator equation, with the measures' names."""
    cell = results.experiment.cells()[0].experiment
    assert cell.environment is not None
    environment = cell.environment.model_copy(update={"rate": 0.1})
    path = theory.replicator_dynamics(cell.game, 0.5, PERIOD, steps=20_000, environment=environment)
    return path.rename(columns={"cooperate": "cooperation"})[list(MEANS)]


def claims(results: Results) -> Iterator[Claim]:
    path, steps = orbit(results), list(results.cells["step"])
    found = {"value after a period": path.iloc[-1], "mean": path.iloc[1:].mean()}
    found |= {"least": path.min(), "most": path.max()}
    yield Claim(
        "In theory the orbit is closed, with the period, means and range of an independent program",
        "",
        "After 30.28836 both are 0.5 again. Cooperation has mean 1/3 and runs from 0.2 to 0.5; the level has "
        "mean 1/2 and runs from 0.445895 to 0.554105. Each is within 0.000001.",
        [
            exact(values[name], near(expected, DIGITS), f"{words} of {name}")
            for name in MEANS
            for (words, values), expected in zip(
                found.items(), (0.5, MEANS[name], *RANGES[name]), strict=True
            )
        ],
    )
    distances = {step: _distances(results.select({"step": step}), path, Fraction(step)) for step in steps}
    yield Claim(
        "Runs come closer to that orbit as the step shrinks",
        "",
        "The root mean square gap in cooperation between a run and the theory falls with each smaller step.",
        [
            sampled(
                (distances[small] - distances[large]).dropna(),
                Limits.between(-1, 1),
                below(0),
                f"gap at step {small} minus at {large}",
            )
            for large, small in pairwise(steps)
        ],
    )
    finest = results.select({"step": steps[-1]}).summary
    yield Claim(
        "At the smallest step, runs have the theory's means",
        "",
        "Over a period, cooperation is within 0.03 of 1/3 and the level within 0.03 of 1/2.",
        [check for name, mean in MEANS.items() for check in checks(finest, name, near(mean, 0.03), name)],
    )


def _distances(cell: Results, path: pd.DataFrame, step: Fraction) -> pd.Series:
    series = cell.series
    gaps = series.cooperation - np.interp(series.generation * float(step), path.index, path.cooperation)
    return (gaps**2).groupby(series.replicate).mean() ** 0.5
