from collections.abc import Iterator

from coopsim.catalog.drawing import Plate, curves, label_axes, mark_values, panels
from coopsim.catalog.learning_public_goods.claims import LEVELS, SIGHTS
from coopsim.public_results import Results


def figures(results: Results) -> Iterator[Plate]:
    figure, [ax] = panels()
    summary = results.summary
    lines = {f"see {text}": (summary[summary.sees == sees], "cooperation") for sees, text in SIGHTS.items()}
    curves(ax, "game.multiplier", lines)
    levels = [level for level, _ in LEVELS.values()]
    mark_values(ax, [multiplier for _, multiplier in LEVELS], levels, "independent program")
    label_axes(ax, "multiplier", "cooperation")
    yield Plate("multiplier", "Cooperation against the multiplier, with 95% intervals.", figure)
