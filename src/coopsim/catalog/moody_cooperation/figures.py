from collections.abc import Iterator

import pandas as pd

from coopsim.catalog.drawing import Plate, curves, label_axes, mark_values, panels
from coopsim.catalog.moody_cooperation.claims import CHANCES, MOVES, response_checks
from coopsim.public_results import Results


def figures(results: Results, responses: pd.DataFrame) -> Iterator[Plate]:
    def summary(cooperated: bool) -> pd.DataFrame:
        found = enumerate(response_checks(responses, cooperated))
        rows = [(count, check.value, check.low, check.high) for count, check in found]
        return pd.DataFrame(rows, columns=["neighbors", "chance", "chance_low", "chance_high"])

    figure, [ax] = panels()
    curves(ax, "neighbors", {f"after {move}": (summary(own), "chance") for own, move in MOVES.items()})
    mark_values(ax, [*range(5)] * 2, [*CHANCES[True], *CHANCES[False]], "independent program")
    label_axes(ax, "neighbours who cooperated", "chance of cooperating")
    yield Plate("responses", "The chance of cooperating by the round before, with 95% intervals.", figure)
