"""Play further readings of the survey's experiment, each in a folder beside the survey's."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from coopsim.catalog.ono_ishizuka_sensitivity.scores import choices_of, scored
from coopsim.public_results import Results
from coopsim.runner import run

Reading = Mapping[str, Any]
"""For each choice's column, its value."""

EVERY_CELL = {
    "sweep.match.noise": [0, 0.001, 0.01, 0.1],
    "cases.structure.network.sweep.population.rewiring": [0, 0.01, 0.1, 1],
}
"""Those of ono-ishizuka."""
_QUICK = {"population.size": 20}


class Readings:
    def __init__(self, survey: Results, quick: bool, options: Mapping[str, Any]) -> None:
        self._survey, self._quick, self._options = survey, quick, options
        self._columns = choices_of(survey)
        self.choices = list(self._columns.values())

    def play(
        self, name: str, values: Mapping[str, Sequence[Any]], count: int, settings: Mapping[str, Any]
    ) -> Results:
        """An even sample of the readings that have only these values. The settings include a seed."""
        sample = {key: self._written(key, values[column]) for key, column in self._columns.items()}
        count = min(count, math.prod(map(len, sample.values())))
        experiment = self._survey.experiment.with_settings({"sample": {"count": count, **sample}})
        if self._quick:
            settings = {key: 2 if key.endswith("replicates") else item for key, item in settings.items()}
        folder = self._survey.folder and self._survey.folder / "rounds" / name
        return run(experiment.with_settings(settings), out=folder, report=False, **self._options)

    def play_one(self, name: str, reading: Reading, settings: Mapping[str, Any]) -> Results:
        """In every cell of ono-ishizuka."""
        reading = {**reading, **(_QUICK if self._quick else {})}
        return self.play(
            name, {column: [reading[column]] for column in self.choices}, 1, EVERY_CELL | dict(settings)
        )

    def score_each(self, name: str, readings: Sequence[Reading], settings: Mapping[str, Any]) -> pd.DataFrame:
        rows = (
            scored(self.play_one(f"{name}-{place}", reading, settings)).assign(sample=place)
            for place, reading in enumerate(readings[:2] if self._quick else readings)
        )
        return pd.concat(rows, ignore_index=True)

    def _written(self, key: str, labels: Sequence[Any]) -> list[Any]:
        """A column shows a gene's range as text, and every other value as it is."""
        values = self._survey.experiment.sample[key]
        return [v for v in values if (str(list(v)) if isinstance(v, tuple) else v) in labels] or list(labels)
