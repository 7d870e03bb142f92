from collections.abc import Iterator

import pandas as pd

from coopsim.catalog.verdicts import Claim, above, below, checks, near
from coopsim.public_results import Results

AT_B = "N x chance to take over at k = {0[k]}, b/c = {0[game.benefit]:g}"


def claims(results: Results, invasions: pd.DataFrame) -> Iterator[Claim]:
    death_birth = invasions[invasions.rule == "death_birth"]
    ratio = death_birth["game.benefit"]
    at_threshold = (ratio / death_birth.threshold - 1).abs() < 0.01
    yield Claim(
        "Death-birth favours a cooperator when b/c > k, and opposes it when b/c < k",
        "b/c > k",
        "One cooperator takes over with a chance above 1/N at 1.25 and 1.5 times the threshold for N = 64, "
        "and below 1/N at each b/c under k.",
        [
            *checks(death_birth[(ratio > death_birth.k) & ~at_threshold], "relative", above(1), AT_B),
            *checks(death_birth[ratio < death_birth.k], "relative", below(1), AT_B),
        ],
    )
    yield Claim(
        "In a population of N, the threshold is (N - 2) / (N/k - 2) (a second-hand form)",
        "",
        "At that b/c, the chance is within 10% of 1/N.",
        checks(death_birth[at_threshold], "relative", near(1, 0.1), AT_B),
    )
    yield Claim(
        "Birth-death never favours a cooperator",
        "never",
        "The chance is below 1/N at every b/c tried.",
        checks(invasions[invasions.rule == "birth_death"], "relative", below(1), AT_B),
    )
