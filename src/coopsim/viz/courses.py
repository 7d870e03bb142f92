"""The series as arrays, read a piece at a time, since a large sweep's may not fit in memory."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from coopsim.results import ResultTables
from coopsim.results.fixation import limits_of, signs_of_fixation
from coopsim.results.intervals import Samples, interval
from coopsim.results.stops import each_held_series

MOST_POINTS = 1000
MOST_RUNS_KEPT = 50


@dataclass(frozen=True)
class Course:
    """One cell's finished runs. Arrays go by generation and measure, and NaN values are left out."""

    generations: np.ndarray
    samples: Samples
    first_runs: list[np.ndarray]

    @property
    def mean(self) -> np.ndarray:
        return self.samples.mean


def read_courses(results: ResultTables, measures: Sequence[str]) -> dict[int, Course]:
    """By cell. A series longer than a figure can show is averaged in bins of equal length."""
    series = each_held_series(results, measures)
    return {cell: _course(runs) for cell, runs in groupby(series, lambda run: run[0])}


def read_bands(results: ResultTables, measures: Sequence[str]) -> dict[int, np.ndarray]:
    """By cell: the low and the high ends of the 95% intervals around `read_courses`."""
    read = [*measures, *(name for name in signs_of_fixation(results.measures) if name not in measures)]
    bands = {}
    for cell, course in read_courses(results, read).items():
        cells, is_start = [results.stored_cell(cell)] * len(course.generations), course.generations == 0
        limits = limits_of(course.samples, cells, read, is_start.tolist())
        bands[cell] = np.array(interval(course.samples, limits))[..., : len(measures)]
    return bands


def _course(runs: Iterable[tuple[int, np.ndarray, np.ndarray]]) -> Course:
    kept: list[np.ndarray] = []
    sums, least, most = np.zeros(()), np.full((), np.nan), np.full((), np.nan)
    for _, generations, values in runs:
        if len(generations) > 2 * MOST_POINTS:
            generations, values = (in_bins(array, MOST_POINTS) for array in (generations, values))
        if not kept:
            # Sums are of differences from the first run, so that a small spread is not lost in rounding.
            origin = np.nan_to_num(values)
        if len(kept) < MOST_RUNS_KEPT:
            kept.append(values.copy())
        known = ~np.isnan(values)
        steps = np.where(known, values - origin, 0)
        sums = sums + np.stack([known, steps, steps**2])
        least, most = np.fmin(least, values), np.fmax(most, values)
    count, total, squares = sums
    with np.errstate(invalid="ignore", divide="ignore"):
        deviation = np.sqrt(np.maximum(0, squares - total**2 / count) / (count - 1))
        return Course(generations, Samples(count, origin + total / count, deviation, least, most), kept)


def in_bins(values: np.ndarray, count: int) -> np.ndarray:
    """The means of `count` successive stretches of rows, leaving out NaN."""
    starts, known = np.arange(count) * len(values) // count, ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.add.reduceat(np.where(known, values, 0), starts) / np.add.reduceat(known, starts, dtype=int)
