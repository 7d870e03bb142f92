"""Which cells and columns the user means."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from coopsim.errors import ExperimentError
from coopsim.measures import action_measures
from coopsim.wording import is_absent

if TYPE_CHECKING:
    import pandas as pd

Choice = int | Mapping[str, Any]
"""A cell's number, which is its row in the summary, or the values that some axes must have."""


def cell_numbers(choice: Choice, cells: "pd.DataFrame") -> list[int]:
    """`cells` has a row for each cell and a column for each axis."""
    if not isinstance(choice, Mapping):
        if not 0 <= choice < len(cells):
            raise ExperimentError(f"there is no cell {choice}: they are 0 to {len(cells) - 1}")
        return [int(choice)]
    check_names(list(choice), list(cells.columns), "axis")
    chosen = np.ones(len(cells), bool)
    for axis, value in choice.items():
        chosen &= (cells[axis].isna() if is_absent(value) else cells[axis] == value).to_numpy()
    if not chosen.any():
        raise ExperimentError(f"no cell has {dict(choice)}; see `.cells`")
    return np.flatnonzero(chosen).tolist()


def play_measures(measures: Sequence[str]) -> list[str]:
    """What tells how agents play: cooperation, or in a game that has none, each action's share."""
    return ["cooperation"] if "cooperation" in measures else action_measures(measures)


def check_names(names: Sequence[str], known: Sequence[str], what: str) -> None:
    for name in names:
        if name not in known:
            raise ExperimentError(f"these results have no {what} {name!r}; they have {list(known)}")
