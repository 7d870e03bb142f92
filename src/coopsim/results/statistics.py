"""Tables of means with their 95% intervals."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from coopsim.errors import ExperimentError
from coopsim.results.intervals import Limits, Samples, interval


def samples_of(values: pd.DataFrame, groups: np.ndarray, count: int) -> Samples:
    """A row for each of the groups 0 to count - 1, and a column for each of the table's. NaN is left out."""
    grouped = values.groupby(groups)
    tables = grouped.count(), grouped.mean(), grouped.std(), grouped.min(), grouped.max()
    return Samples(*(table.reindex(range(count)).to_numpy(float) for table in tables))


def means_table(samples: Samples, limits: Limits, names: Sequence[str]) -> pd.DataFrame:
    """Each column's mean, and the ends of its interval as `_low` and `_high`."""
    columns = np.stack([samples.mean, *interval(samples, limits)], axis=2)
    headings = [f"{name}{end}" for name in names for end in ("", "_low", "_high")]
    return pd.DataFrame(columns.reshape(len(columns), len(headings)), columns=headings)


def intervals(values: pd.DataFrame, groups: np.ndarray, count: int, limits: Limits) -> pd.DataFrame:
    """The `means_table` of the groups 0 to count - 1."""
    return means_table(samples_of(values, groups, count), limits, list(values.columns))


def paired_differences(
    runs: pd.DataFrame,
    sides: Sequence[np.ndarray],
    cells: np.ndarray,
    limits: Limits,
    axes: Sequence[str],
    measures: Sequence[str],
) -> pd.DataFrame:
    """First minus second, between runs of the same replicate that agree on each axis that both have.

    `sides` are the numbers of the rows of `runs` on each side, and `cells` gives each run's row of `limits`.
    """
    settings = [runs[[*axes, "replicate"]].iloc[rows].dropna(axis=1, how="all") for rows in sides]
    left, right = settings[0].assign(**{" first": sides[0]}), settings[1].assign(**{" second": sides[1]})
    if left.empty or right.empty or (pairs := left.merge(right)).empty:
        raise ExperimentError("the two sides of the comparison have no finished runs that can be paired")
    kept = [axis for axis in axes if axis in pairs]
    groups = np.zeros(len(pairs), int)
    if kept:
        groups = pairs.groupby(kept, sort=False, dropna=False).ngroup().to_numpy()
    values, first, second = runs[list(measures)], pairs[" first"].to_numpy(), pairs[" second"].to_numpy()
    differences = pd.DataFrame(values.to_numpy()[first] - values.to_numpy()[second], columns=values.columns)
    _, heads = np.unique(groups, return_index=True)
    ours, theirs = cells[first[heads]], cells[second[heads]]
    gaps = limits[ours] - limits[theirs]
    differ = (ours != theirs)[:, None]  # a cell minus itself is the constant 0
    gaps = Limits(np.where(differ, gaps.low, 0), np.where(differ, gaps.high, 0), gaps.is_irregular)
    table = intervals(differences, groups, len(heads), gaps)
    return pd.concat([pairs[kept].iloc[heads].reset_index(drop=True), table], axis=1)
