from typing import Any

import numpy as np
import pandas as pd

from coopsim.public_results import Results

BATCHES = 20


def tables(results: Results, **options: Any) -> dict[str, pd.DataFrame]:
    """For each batch of runs, the chance of cooperating, by the last move and the cooperators around then."""
    lattice: Any = results.experiment.population
    agents = results.agents.sort_values(["replicate", "generation", "node"])
    shape = -1, results.experiment.generations, lattice.height, lattice.width
    cooperated = agents["cooperation"].to_numpy(int).reshape(shape)
    before, after = cooperated[:, :-1], cooperated[:, 1:]
    moves = {
        "batch": np.arange(len(before)).repeat(before[0].size) % BATCHES,
        "cooperated": before.ravel() == 1,
        "neighbors": sum(np.roll(before, step, axis) for step in (1, -1) for axis in (2, 3)).ravel(),  # type: ignore[union-attr]
        "chance": after.ravel(),
    }
    return {
        "responses": pd.DataFrame(moves).groupby(["cooperated", "neighbors", "batch"]).mean().reset_index()
    }
