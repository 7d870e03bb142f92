"""Every reading that was tried, and the two picks, which are judged on a seed that no search has used."""

from typing import Any

import pandas as pd

from coopsim.catalog.ono_ishizuka.claims import claims
from coopsim.catalog.ono_ishizuka_sensitivity.readings import Readings
from coopsim.catalog.ono_ishizuka_sensitivity.scores import scored, shares_by_choice
from coopsim.catalog.ono_ishizuka_sensitivity.searches import best, climb, keep_to_the_paper, narrow
from coopsim.catalog.verdicts import claims_table
from coopsim.public_results import Results

JUDGED = {"seed": 999, "replicates": 32}


def tables(results: Results, *, quick: bool, **options: Any) -> dict[str, pd.DataFrame]:
    readings, survey = Readings(results, quick, options), scored(results)
    rounds = [survey.assign(search="survey", round="survey"), *narrow(readings, survey), *climb(readings)]
    stated = keep_to_the_paper(readings, pd.concat(rounds, ignore_index=True))
    tried = pd.concat([*rounds, stated], ignore_index=True)
    finalists = {"closest": tried[tried["round"] == "final"], "stated": stated}
    return {
        "readings": tried[["search", "round", *survey.columns]],
        "choices": shares_by_choice(survey, readings.choices),
        "picks": pd.concat([_judged(readings, *pick) for pick in finalists.items()], ignore_index=True),
    }


def _judged(readings: Readings, name: str, finalists: pd.DataFrame) -> pd.DataFrame:
    """A row for each claim, as in claims.csv, with the pick's choices."""
    [pick] = best(finalists, 1)
    verdicts = claims_table(claims(readings.play_one(f"pick-{name}", pick, JUDGED)))
    choices = {choice: pick[choice] for choice in readings.choices}
    return pd.DataFrame({"pick": name, **choices}, verdicts.index).join(verdicts)
