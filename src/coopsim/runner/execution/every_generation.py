"""A cell that records every generation, and still stops where the cell itself would."""

import math
from typing import Any

from pydantic import InstanceOf

from coopsim.experiment import Experiment
from coopsim.experiment.own_measures import functions_of
from coopsim.lanes import where
from coopsim.stopping import Progress, Stop, StoppingRule


def recording_every_generation(cell: Experiment) -> Experiment:
    changes: dict[str, Any] = {"record_every": 1}
    if not cell.output.agents:
        changes["output"] = cell.output.model_copy(update={"agents": True})  # A stepped run's can be read.
    if cell.stop and cell.record_every > 1 and functions_of(cell):
        changes["stop"] = Stop(
            rules=tuple(_AsRecorded(rule=rule, cell=cell) for rule in cell.stop.every_rule)
        )
    return cell.as_cell(vars(cell) | changes)


class _AsRecorded(StoppingRule):
    """The rule, to which a function has a value only in the generations that `cell` records."""

    rule: InstanceOf[StoppingRule]
    cell: InstanceOf[Experiment]

    @classmethod
    def is_built_in(cls) -> bool:
        return False  # It may hold a user's rule.

    def done(self, run: Progress) -> Any:
        progress: Any = _RecordedProgress(run, self.cell)
        return self.rule.done(progress)


class _RecordedProgress:
    def __init__(self, run: Progress, cell: Experiment) -> None:
        self._run, self._cell = run, cell

    def __getattr__(self, name: str) -> Any:
        return getattr(self._run, name)

    def measure(self, name: str) -> Any:
        value, generation, cell = self._run.measure(name), self._run.generation, self._cell
        if name not in functions_of(cell):
            return value
        is_recorded = (generation % cell.record_every == 0) | (generation == cell.generations - 1)
        return where(is_recorded, value, math.nan)
