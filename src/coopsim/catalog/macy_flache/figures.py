from collections.abc import Iterator

import pandas as pd

from coopsim.catalog.drawing import Plate, curves, label_axes, mark_values, panels
from coopsim.catalog.macy_flache.claims import CHANCE, RATES, TITLES, locked_in
from coopsim.public_results import Results
from coopsim.results.statistics import intervals


def figures(results: Results) -> Iterator[Plate]:
    runs = pd.concat({number: locked_in(results, name) for number, name in enumerate(RATES)})
    games = runs.index.get_level_values(0).to_numpy()
    table = intervals(runs.astype(float).to_frame("locked.share"), games, len(RATES), CHANCE)
    figure, [ax] = panels()
    curves(ax, "game", {"simulated": (table.assign(game=[*TITLES.values()]), "locked.share")})
    mark_values(ax, range(len(RATES)), list(RATES.values()))
    ax.set_ylim(0, 0.5)
    label_axes(ax, "game", "share of pairs locked into cooperation")
    yield Plate("lock-in", "Pairs that lock in within 100 rounds, with 95% intervals.", figure)
