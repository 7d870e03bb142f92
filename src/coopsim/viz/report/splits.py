"""Do the replicates fall into distinct outcomes?"""

from math import comb

import numpy as np
from scipy.special import betainc

from coopsim.viz.report.drift import FEWEST_RUNS

_MOST_GAPS = 3
_LONE_GAP = 5
"""One run is an outcome only if it lies this many times the others' range from them."""
_PLAIN_GAP = 10
"""A split is plain if its gap, times the runs in the smaller group, is this many times the groups' ranges."""
_LEAST_LEVEL = 1e-4
"""A plain split is tested at this level or above. Where the shared level is lower, no other is tested."""


def outcomes(means: np.ndarray, level: float, least_gap: float) -> list[np.ndarray]:
    """The replicates' means in groups, or in one group if the gaps between them may be chance."""
    values = np.sort(means[~np.isnan(means)])
    if len(values) < FEWEST_RUNS or np.diff(values).max() <= least_gap:
        return [values]
    groups = _split_at_wide_gaps(values, level, least_gap)
    return groups if len(groups) > 1 else _split_in_two(values, level)


def _split_in_two(values: np.ndarray, level: float) -> list[np.ndarray]:
    """At a gap of over half the range, if the two groups pass an F test that allows for every grouping."""
    count, gaps = len(values), np.diff(values)
    groups, gap = np.split(values, [gaps.argmax() + 1]), gaps.max()
    fewest, spread = min(map(len, groups)), np.ptp(values) - gap
    if gap * min(fewest, _PLAIN_GAP) > _PLAIN_GAP * spread:
        level = max(level, _LEAST_LEVEL)
    elif gap <= spread * (_LONE_GAP if fewest == 1 else 1) or level < _LEAST_LEVEL:
        return [values]
    within = sum(len(group) * group.var() for group in groups) / (count * values.var())
    is_real = betainc((count - 2) / 2, 1 / 2, within) <= level * 0.5 ** (count - 1)
    return groups if is_real else [values]


def _split_at_wide_gaps(values: np.ndarray, level: float, least_gap: float) -> list[np.ndarray]:
    """Among n uniform values, any k gaps take a Beta(k, n - 1 - k) part of the range.

    The widest are tested against that. A long tail has wide gaps too, so the outer groups must also be tight
    beside their gaps, and the ends are not searched.
    """
    count, tail = len(values), max(2, len(values) // 20)
    gaps = np.diff(values)
    inner = np.arange(tail - 1, count - tail)
    widest = inner[np.argsort(-gaps[inner])[:_MOST_GAPS]]
    widest = widest[gaps[widest] > max(least_gap, gaps[widest[0]] / 2)]
    best, cuts = level / _MOST_GAPS, []
    for k in range(1, len(widest) + 1):
        rest = max(0.0, 1 - gaps[widest[:k]].sum() / (values[-1] - values[0]))
        if (chance := comb(len(inner), k) * betainc(count - 1 - k, k, rest)) < best:
            best, cuts = chance, sorted(place + 1 for place in widest[:k])
    groups = np.split(values, cuts)
    if cuts:
        for group, gap in ((groups[0], gaps[cuts[0] - 1]), (groups[-1], gaps[cuts[-1] - 1])):
            if (np.ptp(group) / (np.ptp(group) + gap)) ** (len(group) - 1) > np.sqrt(level):
                return [values]
    return groups
