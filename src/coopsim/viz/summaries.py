"""A table with a row for each cell, as the figures of sweeps read it."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from coopsim.errors import ExperimentError
from coopsim.measure_names import action_measures
from coopsim.results import ResultTables
from coopsim.viz.names import ACTION_SHARE, check_choice

ACTION = "action played"


@dataclass(frozen=True)
class Summary:
    table: pd.DataFrame
    axes: list[str]
    measure: str

    @classmethod
    def of(cls, data: ResultTables | pd.DataFrame, measure: str | None) -> "Summary":
        """A DataFrame is shaped like `results.summary`: axes, then measures with `_low` and `_high`.

        With no measure it is of cooperation, or in a game that has none, of every action's share.
        """
        table = data.summary if isinstance(data, ResultTables) else data.reset_index(drop=True)
        measures = [name for name in table.columns if f"{name}_low" in table and f"{name}_high" in table]
        if measure is None and "cooperation" not in measures and (actions := action_measures(measures)):
            axes = list(table.columns[: table.columns.get_loc(measures[0])])
            return cls(_by_action(table, axes, actions), [*axes, ACTION], ACTION_SHARE)
        measure = measure or "cooperation"
        check_choice("measure", measure, measures)
        if table[measure].isna().all():
            raise ExperimentError(f"no finished run has a value of {measure}")
        return cls(table, list(table.columns[: table.columns.get_loc(measures[0])]), measure)

    @property
    def varied(self) -> list[str]:
        """Axes with several values: numeric ones first, then those that all cells have, then the longest."""
        sizes = {axis: self.table[axis].nunique() for axis in self.axes}
        varied = [axis for axis in self.axes if sizes[axis] > 1]
        return sorted(
            varied,
            key=lambda axis: (
                not self.is_numeric(axis),
                axis == ACTION,
                self.table[axis].hasnans,
                -sizes[axis],
            ),
        )

    def is_numeric(self, axis: str) -> bool:
        return bool(pd.api.types.is_any_real_numeric_dtype(self.table[axis]))

    def values(self, axis: str) -> list[Any]:
        """Numbers in rising order, and names in the experiment's."""
        values = self.table[axis].dropna().drop_duplicates().tolist()
        return sorted(values) if self.is_numeric(axis) else values


def _by_action(table: pd.DataFrame, axes: list[str], actions: list[str]) -> pd.DataFrame:
    """A row for each cell and action."""
    parts = (
        table[axes]
        .assign(**{ACTION: action.removeprefix("action.")})
        .assign(**{ACTION_SHARE + end: table[action + end] for end in ("", "_low", "_high")})
        for action in actions
    )
    return pd.concat(parts, ignore_index=True)
