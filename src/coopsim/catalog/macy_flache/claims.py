from collections.abc import Iterator

import pandas as pd

from coopsim.catalog.verdicts import Claim, near, sampled
from coopsim.public_results import Results
from coopsim.results.intervals import Limits

CHANCE = Limits.between(0, 1)
RATES = {"prisoners_dilemma": 0.11, "chicken": 0.28, "stag_hunt": 0.41}
TITLES = {"prisoners_dilemma": "Prisoner's Dilemma", "chicken": "Chicken", "stag_hunt": "Stag Hunt"}


def locked_in(results: Results, dilemma: str) -> pd.Series:
    """For each replicate, whether both learners ended almost sure to cooperate."""
    agents = results.select({"dilemma": dilemma}).agents
    return (agents.learned.str[0].astype(float) > 0.99).groupby(agents.replicate).all()


def claims(results: Results) -> Iterator[Claim]:
    for dilemma, rate in RATES.items():
        yield Claim(
            f"{TITLES[dilemma]}: {rate} of pairs lock into cooperation within 100 rounds",
            f"{rate}",
            f"The share of runs in which both probabilities end above 0.99 is within 0.03 of {rate}.",
            [sampled(locked_in(results, dilemma), CHANCE, near(rate, 0.03), "share of runs")],
        )
