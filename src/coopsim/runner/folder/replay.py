"""Play the start of a stored run again, to see that the measures which are functions give what they gave.

Their hashes cannot show a change in a file that they read, or in a library that they call.
"""

from collections.abc import Callable, Iterator

import numpy as np

from coopsim.experiment.own_measures import functions_of
from coopsim.results import ResultTables
from coopsim.runner.execution.keeper import SavedBatches
from coopsim.runner.planning.cells import PlannedCell
from coopsim.runner.planning.plan import ExperimentPlan
from coopsim.runner.waiting import interruptibly

GENERATIONS = 20

_StoredRun = tuple[PlannedCell, int, np.ndarray, np.ndarray]
"""A run's cell, its replicate, its recorded generations, and their measures."""


def changed_functions(
    plan: ExperimentPlan, results: Callable[[], ResultTables], checkpoints: SavedBatches
) -> list[str]:
    """The names of those that no longer give the first stored run's values."""
    names = list(functions_of(plan.experiment))
    if not names or not (stored := next(_stored_runs(plan, results(), checkpoints), None)):
        return []
    cell, replicate, generations, values = stored
    replayed, [now] = interruptibly(lambda: _replay(cell, replicate))
    _, old_rows, new_rows = np.intersect1d(generations, replayed, return_indices=True)
    is_same = np.isclose(values[old_rows], now[new_rows], rtol=1e-9, atol=0, equal_nan=True).all(axis=0)
    return [name for name in names if not is_same[cell.stored.measures.index(name)]]


def _stored_runs(
    plan: ExperimentPlan, results: ResultTables, checkpoints: SavedBatches
) -> Iterator[_StoredRun]:
    if len(results.missing) < len(plan.runs):
        number, *_ = next(results.each_series(["payoff"]))
        _, generations, values = next(results.select(number).each_series(plan.cells[number].stored.measures))
        yield plan.cells[number], int(results.replicates["replicate"].iloc[0]), generations, values
    cells = {cell.stored.key: cell for cell in plan.cells}
    for runs in checkpoints.saved:
        if runs[0].cell in cells and (saved := checkpoints.read(runs)):
            series = saved["series"]
            yield cells[runs[0].cell], runs[0].replicate, series["generation"], series["measures"][:, 0]


def _replay(cell: PlannedCell, replicate: int) -> tuple[np.ndarray, np.ndarray]:
    from coopsim import engine

    return engine.Batch([engine.Run(cell.experiment, replicate)]).advance(GENERATIONS)
