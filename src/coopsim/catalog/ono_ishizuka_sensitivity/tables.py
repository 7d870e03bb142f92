"""After the survey, two searches narrow its choices in rounds. Each round has a seed of its own.

One may take any reading. The other keeps every number that the paper states. Each pick is then judged on a
further seed.
"""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import pandas as pd

from coopsim.catalog.ono_ishizuka.claims import claims_about
from coopsim.catalog.ono_ishizuka_sensitivity.scores import choices_of, scored, shares_by_choice
from coopsim.catalog.verdicts import claims_table
from coopsim.public_results import Results
from coopsim.runner import run


class Round(NamedTuple):
    guides: int
    """How many of the last round's best readings say which values are kept."""
    readings: int
    replicates: int


class Search(NamedTuple):
    fixed: Mapping[str, Any]
    """By column, the values that all its readings have."""
    rounds: tuple[Round, ...]
    finalists: int


SEARCHES = {
    "closest": Search({}, (Round(32, 96, 2), Round(12, 32, 4)), finalists=5),
    "stated": Search(
        {"evolution.mutation_rate": 0.0002, "degrees": "kept"}, (Round(12, 32, 4),), finalists=3
    ),
}
KEPT = 0.5
"""A value is kept if the guides have it at least this share as often as they have the commonest."""
FINAL = {
    "replicates": 12,
    "sweep.match.noise": [0, 0.001, 0.01, 0.1],
    "cases.structure.network.sweep.population.rewiring": [0, 0.01, 0.1, 1],
}
"""The finalists play all the cells of ono-ishizuka."""
JUDGED = FINAL | {"replicates": 32}
_FINAL_SEED, _JUDGING_SEED = 98, 99
QUICK = Search({}, (Round(4, 2, 1),), finalists=1)


def tables(results: Results, *, quick: bool, **options: Any) -> dict[str, pd.DataFrame]:
    survey = scored(results)
    rounds, picks = [survey.assign(search="survey", round="survey")], []
    for number, (name, search) in enumerate(SEARCHES.items(), start=1):
        search = QUICK._replace(fixed=search.fixed) if quick else search
        searcher = _Searcher(results, name, number, quick, options)
        rounds += searcher.rounds(search, survey)
        picks.append(searcher.judge(rounds[-1].loc[rounds[-1]["score"].idxmax()]))
    return {
        "readings": pd.concat(rounds, ignore_index=True)[["search", "round", *survey.columns]],
        "choices": shares_by_choice(survey, choices_of(results).values()),
        "picks": pd.concat(picks, ignore_index=True),
    }


class _Searcher:
    def __init__(
        self, survey: Results, name: str, number: int, quick: bool, options: Mapping[str, Any]
    ) -> None:
        self._survey, self._name, self._quick, self._options = survey, name, quick, options
        self._seed = 100 * number
        self._columns = choices_of(survey)
        self._values = self._values_by_label()

    def rounds(self, search: Search, last: pd.DataFrame) -> Iterator[pd.DataFrame]:
        for column, value in search.fixed.items():
            last = (
                last[last[column] == value]
                if (last[column] == value).any()
                else last.assign(**{column: value})
            )
        for number, (guides, readings, replicates) in enumerate(search.rounds, start=1):
            counts = {
                column: last.nlargest(guides, "score")[column].value_counts() for column in self._values
            }
            kept = {column: often.index[often >= KEPT * often.max()] for column, often in counts.items()}
            last = scored(self._play(f"{number}", number, kept, readings, {"replicates": replicates}))
            yield last.assign(search=self._name, round=f"{number}")
        finals = [
            scored(self._play(f"final-{place}", _FINAL_SEED, self._only(reading), 1, FINAL)).assign(
                sample=place
            )
            for place, (_, reading) in enumerate(last.nlargest(search.finalists, "score").iterrows())
        ]
        yield pd.concat(finals, ignore_index=True).assign(search=self._name, round="final")

    def judge(self, pick: pd.Series) -> pd.DataFrame:
        """A row for each claim, as in claims.csv, with the pick's choices."""
        claims = claims_table(claims_about(self._play("pick", _JUDGING_SEED, self._only(pick), 1, JUDGED)))
        return pd.DataFrame({"search": self._name, **pick[list(self._values)]}, claims.index).join(claims)

    def _only(self, reading: pd.Series) -> dict[str, list[Any]]:
        return {column: [reading[column]] for column in self._values}

    def _play(
        self, name: str, seed: int, kept: Mapping[str, Any], count: int, settings: Mapping[str, Any]
    ) -> Results:
        sample = {
            key: [value for label, value in self._values[column].items() if label in kept[column]]
            for key, column in self._columns.items()
        }
        count = min(count, math.prod(map(len, sample.values())))
        changes = {"seed": self._seed + seed, "sample": {"count": count, **sample}}
        folder = self._survey.folder and self._survey.folder / "rounds" / f"{self._name}-{name}"
        experiment = self._survey.experiment.with_settings(changes).with_settings(settings)
        experiment = experiment.with_settings({"replicates": 2}) if self._quick else experiment
        return run(experiment, out=folder, report=False, **self._options)

    def _values_by_label(self) -> dict[str, dict[Any, Any]]:
        """A column shows a gene's range as text, and every other value as it is."""
        sample = self._survey.experiment.sample
        return {
            column: {str(list(value)) if isinstance(value, tuple) else value: value for value in sample[key]}
            for key, column in self._columns.items()
        }
