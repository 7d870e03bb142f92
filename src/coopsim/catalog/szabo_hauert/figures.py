from collections.abc import Iterator

from coopsim.catalog.drawing import Plate, curves, label_axes, mark_values, panels
from coopsim.catalog.szabo_hauert.claims import SHARES, TYPES
from coopsim.public_results import Results


def figures(results: Results) -> Iterator[Plate]:
    figure, [ax] = panels()
    curves(ax, "game.multiplier", {f"{name}s": (results.summary, f"{name}.share") for name in TYPES})
    multipliers = [multiplier for multiplier in SHARES for _ in TYPES]
    mark_values(ax, multipliers, [share for own in SHARES.values() for share in own], "independent program")
    label_axes(ax, "multiplier", "share")
    yield Plate("multiplier", "Each strategy's share against the multiplier, with 95% intervals.", figure)
