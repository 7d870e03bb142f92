"""How many of the surveyed readings meet each claim."""

from collections.abc import Iterator

import pandas as pd

from coopsim.catalog.ono_ishizuka.claims import SHORT_CLAIMS
from coopsim.catalog.ono_ishizuka_sensitivity.scores import MARGINS
from coopsim.catalog.verdicts import Check, Claim, above
from coopsim.public_results import Results
from coopsim.results.intervals import chance_interval


def claims(results: Results, readings: pd.DataFrame, **others: pd.DataFrame) -> Iterator[Claim]:
    survey = readings[readings["search"] == "survey"]
    for claim, column in zip(SHORT_CLAIMS, MARGINS, strict=True):
        count = int((survey[column] >= 0).sum())
        low, high = map(float, chance_interval(count, count, len(survey)))
        measured = f"{count} of {len(survey)} readings meet it; their share"
        yield Claim(
            f"Some reading meets claim {claim}",
            "",
            "In the survey, some reading's means pass every check that ono-ishizuka has for this claim.",
            [Check(measured, count / len(survey), low, high, *above(0), is_of_these_runs=True)],
        )
