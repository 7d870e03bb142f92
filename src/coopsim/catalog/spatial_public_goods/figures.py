from collections.abc import Iterator

from coopsim.catalog.drawing import Plate, curves, label_axes, mark_values, panels
from coopsim.catalog.spatial_public_goods.claims import LEVEL, SURVIVAL, TAKEOVER
from coopsim.public_results import Results


def figures(results: Results) -> Iterator[Plate]:
    figure, [ax] = panels()
    curves(ax, "game.multiplier", {"simulated": (results.summary, "cooperation")})
    mark_values(ax, [SURVIVAL, TAKEOVER], [0, 1], "second-hand thresholds")
    mark_values(ax, [4.5], [LEVEL], "independent program", marker="D", markersize=10)
    label_axes(ax, "multiplier", "cooperation")
    yield Plate("multiplier", "Cooperation against the multiplier, with 95% intervals.", figure)
