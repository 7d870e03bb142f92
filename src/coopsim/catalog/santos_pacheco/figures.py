from collections.abc import Iterator

from coopsim.catalog.drawing import Plate, curves, label_axes, mark_values, panels
from coopsim.catalog.santos_pacheco.claims import LEVELS, RING_EXTINCTION
from coopsim.public_results import Results


def figures(results: Results) -> Iterator[Plate]:
    figure, [ax] = panels()
    lines = {name: results.select({"network": name}).summary for name in ("scale_free", "ring")}
    curves(ax, "game.T", {name.replace("_", "-"): (table, "cooperation") for name, table in lines.items()})
    mark_values(ax, [*LEVELS, RING_EXTINCTION], [*LEVELS.values(), 0], "read off the paper's figure")
    label_axes(ax, "temptation b", "cooperation")
    yield Plate("temptation", "Cooperation on two networks of degree 4, with 95% intervals.", figure)
