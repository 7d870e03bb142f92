"""Innate beside learned strategies."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from coopsim.errors import ExperimentError
from coopsim.measure_names import ORIGINS, STRATEGY_CODES, STRATEGY_MEASURES
from coopsim.results import ResultTables
from coopsim.results.choices import Choice
from coopsim.results.stops import stopped_runs
from coopsim.viz.categories import OTHERS_COLOR, Category, strategy_categories
from coopsim.viz.courses import read_courses
from coopsim.viz.names import cell_text
from coopsim.viz.series import set_generation_axis
from coopsim.viz.settings import CellSettings
from coopsim.viz.style import add_key, open_axes, set_title

WIDE = (8.4, 4.0)
_HATCHES = ("", "//", "", "..", "", "\\\\", "", "xx", "", "--")


def plot_strategies(
    results: ResultTables, cell: Choice = 0, *, ax: Sequence[Axes] | None = None
) -> tuple[Axes, Axes]:
    """The shares of memory-one strategies over time, stacked, as a mean of one cell's replicates.

    ax: a pair of axes, for the strategies that agents were born with and for those that they have learned.
    """
    if ax is not None and np.shape(ax) != (2,):  # type: ignore[arg-type]
        raise ExperimentError("ax: give a pair of axes, for the innate and the learned strategies")
    own = results.select(results.cell_number(cell))
    if STRATEGY_MEASURES[0] not in own.measures:
        raise ExperimentError(
            "no type here has such a strategy: it takes two actions, one of them cooperative, a memory of at "
            "most one round, and a first table that describes the type's play"
        )
    course = read_courses(own, STRATEGY_MEASURES).get(0)
    if course is None:
        raise ExperimentError(f"cell {cell} has no finished run")
    shares = np.nan_to_num(course.mean).T.reshape(len(ORIGINS), len(STRATEGY_CODES), -1)
    categories = strategy_categories(dict(zip(STRATEGY_CODES, shares.mean(axis=2).max(axis=0), strict=True)))
    named = shares[:, [STRATEGY_CODES.index(code) for code in categories]]
    bands, rest = list(categories.values()), shares.sum(axis=1) - named.sum(axis=1)
    if rest.max() > 1e-6:
        bands, named = [*bands, Category("others", OTHERS_COLOR)], np.concatenate([named, rest[:, None]], 1)
    times = course.generations
    if len(times) == 1:
        times, named = times[0] + np.array([-0.5, 0.5]), named.repeat(2, axis=2)

    if ax is None:
        from matplotlib import pyplot

        ax = open_axes(pyplot.figure(figsize=WIDE, layout="constrained"), 2)
    for side, origin, layers in zip(ax, ORIGINS, named, strict=True):
        areas = side.stackplot(times, layers, colors=[band.color for band in bands], linewidth=0)
        # Hatching keeps neighbouring bands apart in grey print.
        for area, hatch in zip(areas, _HATCHES, strict=False):
            area.set(hatch=hatch, edgecolor=(1, 1, 1, 0.5))
        side.set(xlim=(times[0], times[-1]), ylim=(0, 1))
        side.annotate(origin, (0.5, 1), (0, 3), "axes fraction", "offset points", ha="center")
        set_generation_axis(side, most_ticks=4, has_stops=stopped_runs(own).any())
    if len(course.generations) > 1:
        # A last label here would run into the first on the right.
        ax[0].set_xticks([tick for tick in ax[0].get_xticks() if 0 <= tick < 0.95 * times[-1]])
    ax[0].set_ylabel("share of agents")
    ax[1].tick_params(labelleft=False)
    set_title(ax[0], cell_text(CellSettings(own).cells[0]))
    add_key(ax[1], areas[::-1], [band.label for band in bands[::-1]], "moves after CC, CD, DC, DD")
    return ax[0], ax[1]
