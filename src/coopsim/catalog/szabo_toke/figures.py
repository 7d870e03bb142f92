from collections.abc import Iterator

from coopsim.catalog.drawing import Plate, curves, label_axes, mark_values, panels
from coopsim.catalog.szabo_toke.claims import EXTINCTION, LEVEL
from coopsim.public_results import Results


def figures(results: Results) -> Iterator[Plate]:
    figure, [ax] = panels()
    curves(ax, "game.T", {"simulated": (results.summary, "cooperation")})
    mark_values(ax, [1.4, EXTINCTION], [LEVEL, 0], "second-hand values")
    label_axes(ax, "temptation b", "cooperation")
    yield Plate("temptation", "Cooperation against temptation, with 95% intervals.", figure)
