"""Each measure's limits in each cell: its bounds, and whether it follows a fixation that the runs show."""

from collections.abc import Sequence

import numpy as np

from coopsim.measure_names import (
    NETWORK_MEASURES,
    STRATEGY_MEASURES,
    action_measures,
    gene_names,
    is_share,
    type_names,
)
from coopsim.results.intervals import Limits, Samples, looks_irregular, piles_up
from coopsim.results.records import StoredCell, measure_names

_INNATE = STRATEGY_MEASURES[: len(STRATEGY_MEASURES) // 2]


def signs_of_fixation(measures: Sequence[str]) -> list[str]:
    """The measures that `limits_of` needs besides those whose limits are wanted."""
    return [*_type_shares(measures), *action_measures(measures), *(m for m in _INNATE if m in measures)]


def limits_of(
    samples: Samples, cells: Sequence[StoredCell], measures: Sequence[str], is_start: Sequence[bool] = ()
) -> Limits:
    """The samples have a row for each of `cells` and a column for each of `measures`.

    `is_start` marks the rows that describe generation 0.
    """
    low, high = np.moveaxis(_bounds(cells, measures, is_start or [False] * len(cells)), 2, 0)
    is_constant, is_known = np.isnan(low), np.isfinite(low)
    bounds = Limits.between(*(np.where(is_constant, samples.mean, end) for end in (low, high)))

    def among(names: Sequence[str]) -> np.ndarray:
        return np.isin(measures, names)

    every = measure_names(list({cell.key: cell for cell in cells}.values()))
    strategies_evolve = np.array([cell.strategies_evolve for cell in cells])[:, None]
    can_take_over = among(action_measures(every)) | (among(_INNATE) & strategies_evolve)
    # Many actions and strategies are rare in any run, so theirs is a sign only at 1. A type's is at 0 too.
    signs = (can_take_over & (samples.most == 1)) | (among(_type_shares(every)) & piles_up(samples, bounds))
    has_fixation = (signs & is_known).any(axis=1, keepdims=True)
    follows = is_known & ~among([*gene_names(every), *NETWORK_MEASURES, "stopped_at"])
    return Limits(bounds.low, bounds.high, (has_fixation & follows) | looks_irregular(samples, bounds))


def _bounds(cells: Sequence[StoredCell], measures: Sequence[str], is_start: Sequence[bool]) -> np.ndarray:
    """By row, measure and end. They are NaN for a constant, and infinite where the cell records none."""
    unknown = (-np.inf, np.inf)
    # The limit on generations is often far beyond any run, and as a bound would only widen the interval.
    usual = [(0, 1) if is_share(m) else (0, np.inf) if m == "stopped_at" else unknown for m in measures]
    rows: dict[tuple[str, bool], np.ndarray] = {}
    for cell, start in zip(cells, is_start, strict=True):
        if (cell.key, start) in rows:
            continue
        constants = {*cell.constants, *(cell.constants_at_start if start else ())}
        rows[cell.key, start] = np.array(
            [unknown] * len(measures)
            if cell.bounds is None
            else [
                (np.nan, np.nan) if measure in constants else cell.bounds.get(measure, ends)
                for measure, ends in zip(measures, usual, strict=True)
            ]
        )
    return np.array([rows[cell.key, start] for cell, start in zip(cells, is_start, strict=True)], float)


def _type_shares(measures: Sequence[str]) -> list[str]:
    return [f"{name}.share" for name in type_names(measures)]
