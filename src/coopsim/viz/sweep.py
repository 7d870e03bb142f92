"""A measure against a swept key."""

from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from coopsim.errors import ExperimentError
from coopsim.measure_names import is_share
from coopsim.results import ResultTables
from coopsim.viz.lines import MOST_NAMED, Line, add_line_key, lines_by
from coopsim.viz.names import check_choice, measure_label
from coopsim.viz.scales import Scale, set_name_ticks, set_number_axis
from coopsim.viz.style import SIZE, axes_or_new, fitted
from coopsim.viz.summaries import ACTION, Summary

_MOST_MARKED = 25


def plot_sweep(
    results: ResultTables | pd.DataFrame,
    measure: str | None = None,
    *,
    x: str | None = None,
    scale: Scale = "auto",
    ax: Axes | None = None,
) -> Axes:
    """A measure's mean after burn-in, with its 95% interval, and a line for each value of the other axes.

    results: also a table shaped like the summary, such as some of its rows or what `compare` gives.
    measure: by default cooperation, or in a game that has none, a line for each action's share.
    x: an axis; by default the numeric one with the most values. Cells that lack it are level lines.
    scale: "auto" takes a log axis for values such as 0, 0.001, 0.01 and 0.1.
    """
    summary = Summary.of(results, measure)
    measure = summary.measure
    if not set(summary.axes) - {ACTION}:
        raise ExperimentError("this experiment has no sweep or cases; plot_series draws it over time")
    x = x or (summary.varied or summary.axes)[0]
    check_choice("x", x, [axis for axis in summary.axes if summary.values(axis)])
    table = summary.table[summary.table[measure].notna()]
    values, is_numeric = summary.values(x), summary.is_numeric(x)
    places = table[x] if is_numeric else table[x].map({value: n for n, value in enumerate(values)})
    points = np.column_stack([places, table[[measure, f"{measure}_low", f"{measure}_high"]]]).astype(float)
    if isinstance(results, ResultTables) and is_share(measure):  # in a format 1 folder, they know no bounds
        points[:, 2:] = points[:, 2:].clip(0, 1)
    lines, title = lines_by(table, [axis for axis in summary.axes if axis != x])

    ax = axes_or_new(ax, SIZE)
    drawn = []
    for number, line in enumerate(lines):
        own = points[line.rows]
        if np.isnan(own[:, 0]).all():
            line = replace(line, style=line.style | {"marker": ""})
        elif not is_numeric:
            # Names have no order, so their points are not joined; they stand side by side.
            own[:, 0] += (number - (len(lines) - 1) / 2) * min(0.12, 0.7 / len(lines))
            line = replace(line, style={"marker": "."} | line.style | {"linestyle": ""})
        _draw(ax, own[np.argsort(own[:, 0])], line, with_intervals=len(lines) <= MOST_NAMED)
        drawn.append(line)
    if is_numeric:
        set_number_axis(ax, values, scale)
    else:
        set_name_ticks(ax.xaxis, values)
        ax.set_xlim(-0.5, len(values) - 0.5)
    ax.set(xlabel=fitted(x, 50, 2), ylabel=fitted(measure_label(measure), 30, 2))
    ax.ticklabel_format(axis="y", useOffset=False)
    add_line_key(ax, drawn, title)
    return ax


def _draw(ax: Axes, points: np.ndarray, line: Line, with_intervals: bool) -> None:
    x, mean, low, high = points.T
    hue, label = line.style["color"], fitted(line.label)
    if np.isnan(x).all():
        ax.axhline(mean[0], label=label, **line.style)
        if with_intervals and np.isfinite(low[0]):
            ax.axhspan(low[0], high[0], color=hue, alpha=0.15, linewidth=0)
        return
    is_dense = len(x) > _MOST_MARKED and line.style.get("linestyle") != ""
    ax.plot(x, mean, label=label, markevery=len(x) // 10 if is_dense else None, zorder=3, **line.style)
    if not with_intervals or np.isnan(low).all():
        return
    if is_dense:
        ax.fill_between(x, low, high, color=hue, alpha=0.2, linewidth=0)
    else:
        ax.errorbar(x, mean, np.abs([mean - low, high - mean]), fmt="none", ecolor=hue, lw=1, capsize=2.5)
