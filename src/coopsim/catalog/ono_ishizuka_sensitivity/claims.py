"""How many claims one reading can meet, and how many of the surveyed readings meet each."""

from collections.abc import Iterator

import pandas as pd

from coopsim.catalog.ono_ishizuka.claims import SHORT_CLAIMS
from coopsim.catalog.ono_ishizuka_sensitivity.scores import MARGINS
from coopsim.catalog.verdicts import Check, Claim, above, exact
from coopsim.public_results import Results
from coopsim.results.intervals import chance_interval

AIM = 7


def claims(results: Results, readings: pd.DataFrame, **others: pd.DataFrame) -> Iterator[Claim]:
    yield Claim(
        f"Some reading meets {AIM} of the ten claims at once",
        "",
        f"Among all readings tried, one's means pass every check of at least {AIM} claims.",
        [exact(readings["met"].max(), (AIM, 10), "the most claims that one reading meets")],
    )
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
