"""A measure over two swept keys."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes

from coopsim.errors import ExperimentError
from coopsim.results import ResultTables
from coopsim.viz.names import cell_text, check_choice, measure_label
from coopsim.viz.scales import set_name_ticks
from coopsim.viz.style import BLANK, RAMP, SIZE, axes_or_new, fitted, set_title
from coopsim.viz.summaries import Summary
from coopsim.wording import is_absent

_MOST_NUMBERED = 8


def plot_heatmap(
    results: ResultTables | pd.DataFrame,
    measure: str | None = None,
    *,
    x: str | None = None,
    y: str | None = None,
    center: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A measure's mean after burn-in, as a tile for each pair of values. Tiles with no result are grey.

    results: also a table shaped like the summary, such as some of its rows or what `compare` gives.
    measure: by default cooperation, or in a game that has none, the actions' shares, as one more axis.
    x, y: axes; by default those with the most values. Any other is held at its first value.
    center: a value from which the colours diverge, such as 0 for differences.
    """
    summary = Summary.of(results, measure)
    measure = summary.measure
    free = (axis for axis in dict.fromkeys([*summary.varied, *summary.axes]) if axis not in (x, y))
    x, y = x or next(free, None), y or next(free, None)
    if x is None or y is None or x == y:
        raise ExperimentError(f"a heat map needs two different axes, and these results have {summary.axes}")
    check_choice("x", x, summary.axes)
    check_choice("y", y, summary.axes)
    table = summary.table.dropna(subset=[x, y, measure])
    if table.empty:
        raise ExperimentError(f"no finished cell has values of both {x} and {y}")
    held = {axis: table[axis].tolist()[0] for axis in summary.varied if axis not in (x, y)}
    for axis, value in held.items():
        table = table[table[axis].isna() if is_absent(value) else table[axis] == value]
    across, up = summary.values(x), summary.values(y)
    tiles = np.full((len(up), len(across)), np.nan)
    tiles[pd.Index(up).get_indexer(table[y]), pd.Index(across).get_indexer(table[x])] = table[measure]

    ax = axes_or_new(ax, SIZE)
    colors: dict[str, Any] = {"cmap": colormaps[RAMP if center is None else "RdBu"].with_extremes(bad=BLANK)}
    if center is not None:
        reach = np.nanmax(np.abs(tiles - center)) or 1
        colors |= {"vmin": center - reach, "vmax": center + reach}
    image = ax.imshow(tiles, origin="lower", aspect="auto", interpolation="nearest", **colors)
    bar = ax.figure.colorbar(image, ax=ax, label=fitted(measure_label(measure), 30, 2))
    bar.ax.ticklabel_format(useOffset=False)
    if max(tiles.shape) <= _MOST_NUMBERED:
        shades = np.asarray(image.to_rgba(tiles))[..., :3] @ [0.3, 0.59, 0.11]
        for row, column in np.argwhere(~np.isnan(tiles)):
            ink, value = "black" if shades[row, column] > 0.5 else "white", tiles[row, column]
            text = f"{value:.2f}" if value == 0 or 0.01 <= abs(value) < 100 else f"{value:.2g}"
            ax.text(column, row, text, color=ink, ha="center", va="center", fontsize="small")
    set_name_ticks(ax.xaxis, across)
    set_name_ticks(ax.yaxis, up)
    # Slanted names below leave less height.
    ax.set(xlabel=fitted(x, 50, 2), ylabel=fitted(y, 30 if summary.is_numeric(x) else 22, 2))
    set_title(ax, cell_text(held))
    return ax
