from collections.abc import Iterator

import pandas as pd

from coopsim.catalog.verdicts import Check, Claim, checks, near, sampled
from coopsim.public_results import Results
from coopsim.results.intervals import Limits

LEVEL = 0.3262
CHANCES = {True: (0.326, 0.390, 0.480, 0.557, 0.617), False: (0.272, 0.268, 0.262, 0.255, 0.248)}
"""By whether the agent cooperated, and then by how many of its neighbours did."""
MOVES = {True: "cooperating", False: "defecting"}


def response_checks(responses: pd.DataFrame, cooperated: bool) -> list[Check]:
    own = responses[responses.cooperated == cooperated]
    return [
        sampled(own.chance[own.neighbors == count], Limits.between(0, 1), near(chance, 0.02), f"with {count}")
        for count, chance in enumerate(CHANCES[cooperated])
    ]


def claims(results: Results, responses: pd.DataFrame) -> Iterator[Claim]:
    yield Claim(
        f"Cooperation over the 25 rounds is {LEVEL} (an independent program's value)",
        "",
        f"Within 0.01 of {LEVEL}.",
        checks(results.summary, "cooperation", near(LEVEL, 0.01), "cooperation"),
    )
    for cooperated, chances in CHANCES.items():
        yield Claim(
            f"After {MOVES[cooperated]}, the chance of cooperating goes from {chances[0]} to {chances[-1]} "
            "as 0 to 4 neighbours cooperated (an independent program's values)",
            "",
            "Each of the five chances within 0.02.",
            response_checks(responses, cooperated),
        )
