from typing import Any, cast

import numpy as np
import pandas as pd

from coopsim.games import Pricing
from coopsim.public_results import Results
from coopsim.theory import limit_cycle

ROUNDS_SHOWN = 15


def tables(results: Results, **options: Any) -> dict[str, pd.DataFrame]:
    """A row for each run's cycle, and one for each run and round around the price cut, which is round 0."""
    experiment = results.experiment
    game, cycles, responses = cast(Pricing, experiment.game), [], []
    pairs = results.agents.groupby("replicate")
    for run, (_, firms) in zip(results.replicates.itertuples(), pairs, strict=True):
        a, b = firms.learned
        cycle = limit_cycle(game, a, b, start=firms.last_moves.astype(int) % game.price_count)
        cut = cycle.deviation("a")
        after = cut.path(ROUNDS_SHOWN + 1)[["a.move", "b.move"]].to_numpy()
        cycles.append(
            {
                "replicate": run.replicate,
                "converged": bool(run.stopped),
                "rounds": (run.stopped_at + 1) * experiment.match.expected_rounds,
                "length": cycle.length,
                "profit_gain": game.profit_gain(cycle.payoffs.mean()),
                "both_lower": (after[1] < cycle.moves[1 % cycle.length]).all(),
                "returns": cut.returns,
            }
        )
        prices = game.prices[np.vstack([cycle.moves[-1], after])]
        rounds = {"replicate": run.replicate, "round": range(-1, ROUNDS_SHOWN + 1)}
        responses.append(pd.DataFrame(rounds | {"cutter": prices[:, 0], "rival": prices[:, 1]}))
    return {"cycles": pd.DataFrame(cycles), "responses": pd.concat(responses, ignore_index=True)}
