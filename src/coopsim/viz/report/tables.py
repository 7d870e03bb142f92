"""The summary as people read it."""

from dataclasses import dataclass

import numpy as np

from coopsim.measure_names import STOP_MEASURES, main_measures, own_measures
from coopsim.results import ResultTables
from coopsim.results.intervals import is_centered
from coopsim.wording import is_absent, value_text

_MOST_MEASURES = 12


@dataclass(frozen=True)
class SummaryTable:
    axes: list[str]
    measures: list[str]
    rows: list[tuple[list[str], list[tuple[str, str]]]]
    """For each cell, its values on the axes, and each measure's mean with its interval."""
    cells: int

    @classmethod
    def of(cls, results: ResultTables, most_rows: int) -> "SummaryTable":
        summary = results.summary.head(most_rows)
        # What the experiment asks for must not be crowded out by the columns of many types.
        main, asked = main_measures(results.measures), {*STOP_MEASURES, *own_measures(results.measures)}
        kept = sorted(main, key=lambda name: name not in {"payoff", *asked})[:_MOST_MEASURES]
        measures = [name for name in main if name in kept]
        settings = [summary[axis].tolist() for axis in results.axes]
        columns = [[f"{measure}{end}" for measure in measures] for end in ("", "_low", "_high")]
        values = np.stack([summary[names].to_numpy(float) for names in columns], axis=2)
        rows = [
            (
                ["" if is_absent(column[row]) else value_text(column[row]) for column in settings],
                [(number(mean), interval_text(mean, low, high)) for mean, low, high in values[row]],
            )
            for row in range(len(summary))
        ]
        return cls(results.axes, measures, rows, len(results.cells))


def interval_text(mean: float, low: float, high: float) -> str:
    if np.isnan(high):
        return ""
    text = f"± {number(high - mean)}" if is_centered(mean, low, high) else f"[{number(low)}, {number(high)}]"
    return text.replace(" ", "\N{NO-BREAK SPACE}")


def number(value: float) -> str:
    if np.isnan(value):
        return ""
    return f"{value:.3f}" if abs(value) < 1e-12 or 1e-3 <= abs(value) < 1e5 else f"{value:.2g}"
