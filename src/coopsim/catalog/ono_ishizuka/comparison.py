"""The paper's four figures in one, with a row for each reading."""

from collections.abc import Iterator

from coopsim.catalog.drawing import Plate, label_axes
from coopsim.catalog.judging import READING
from coopsim.catalog.ono_ishizuka.figures import BARS, PANELS, PAYOFF
from coopsim.public_results import Results
from coopsim.viz.style import detached_figure

ROWS = {"literal": "Literal reading", "closest": "Closest reading, found by search"}


def comparison(results: Results) -> Iterator[Plate]:
    figure = detached_figure((12.5, 7.8))
    grid = figure.subplots(len(ROWS), len(PANELS))
    for row, (reading, words) in zip(grid, ROWS.items(), strict=True):
        part = results.select({READING: reading})
        for ax, panel in zip(row, PANELS, strict=True):
            panel.draw(ax, part)
            ax.spines[["top", "right"]].set_visible(False)
            ax.set_title(f"{words if ax is row[0] else ''}\n{panel.title}", fontsize="medium", loc="left")
            label_axes(ax, "noise", panel.label, key=False)
            if panel.label == PAYOFF:
                ax.set_ylim(0.95, 3.1)
    for ax in grid[-1]:
        ax.legend(loc="upper left", bbox_to_anchor=(0, -0.2), frameon=False, fontsize="small", handlelength=3)
    yield Plate("both-readings", "The paper's four figures under both readings." + BARS, figure)
