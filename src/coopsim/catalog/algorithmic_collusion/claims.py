from collections.abc import Iterator
from typing import cast

import pandas as pd

from coopsim.catalog.verdicts import Claim, above, exact, near, sampled
from coopsim.games import Pricing
from coopsim.public_results import Results
from coopsim.results.intervals import Limits

CHANCE = Limits.between(0, 1)
PROFIT_GAIN = 0.849


def claims(results: Results, cycles: pd.DataFrame, responses: pd.DataFrame) -> Iterator[Claim]:
    experiment = results.experiment
    gains = Limits.between(*cast(Pricing, experiment.game).profit_gain(experiment.game.payoff_range(2)))
    yield Claim(
        f"On a scale from Nash (0) to monopoly (1), profit ends at {PROFIT_GAIN} (a second-hand value)",
        "",
        f"The mean over runs of the two firms' profit in their cycle is within 0.02 of {PROFIT_GAIN}.",
        [sampled(cycles.profit_gain, gains, near(PROFIT_GAIN, 0.02), "profit gain")],
    )
    millions = Limits.between(0, experiment.generations * experiment.match.expected_rounds / 1e6)
    yield Claim(
        "Learning converges, in about 1.85 million rounds",
        "",
        "Every run converges, and their mean length is within 10% of the independent programs' 1.85 million.",
        [
            sampled(cycles.rounds.dropna() / 1e6, millions, near(1.85, 0.185), "millions of rounds"),
            exact(cycles.converged.mean(), (1, 1), "share of runs that converged"),
        ],
    )
    yield Claim(
        "In 60% to 64% of runs, each firm ends at a constant price",
        "",
        "The share of cycles of length 1 is within 0.05 of the independent programs' range.",
        [sampled(cycles.length == 1, CHANCE, (0.55, 0.69), "share of runs")],
    )
    yield Claim(
        "After a forced price cut, both prices are lower in the next round in about 80% of runs",
        "",
        "That share is within 0.07 of the independent programs' 0.8.",
        [sampled(cycles.both_lower, CHANCE, near(0.8, 0.07), "share of runs")],
    )
    yield Claim(
        "Over 99% of pairs then return to their cycle",
        "",
        "That share is above the independent programs' 0.99.",
        [sampled(cycles.returns, CHANCE, above(0.99), "share of runs")],
    )
