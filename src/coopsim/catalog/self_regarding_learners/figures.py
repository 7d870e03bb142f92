from collections.abc import Iterator

from coopsim.catalog.drawing import Plate, curves, label_axes, mark_values, panels
from coopsim.catalog.self_regarding_learners.claims import LEVELS
from coopsim.public_results import Results


def figures(results: Results) -> Iterator[Plate]:
    figure, [ax] = panels()
    lines = {f"b = {b}": (rows, "cooperation") for b, rows in results.summary.groupby("game.T")}
    curves(ax, "match.sharing", lines)
    mark_values(ax, [sharing for _, sharing in LEVELS], list(LEVELS.values()), "independent program")
    label_axes(ax, "weight of the neighbours' payoffs", "cooperation")
    yield Plate("sharing", "Cooperation against sharing, with 95% intervals.", figure)
