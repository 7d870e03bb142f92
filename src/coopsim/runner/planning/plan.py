"""All that is settled about an experiment before its first run is played."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from coopsim.experiment import Experiment
from coopsim.public_results import Results
from coopsim.results.extents import TableIndex
from coopsim.results.records import StoredCell
from coopsim.results.spans import RunSet
from coopsim.runner.planning.arguments import as_experiment
from coopsim.runner.planning.budget import Estimate, check_room_to_start, fit_machine
from coopsim.runner.planning.cells import PlannedCell, plan_cells
from coopsim.runner.planning.inputs import Inputs
from coopsim.runner.planning.keys import with_lasting_keys
from coopsim.runner.planning.provenance import make_provenance
from coopsim.runner.planning.starts import StartReader


@dataclass(frozen=True)
class ExperimentPlan:
    experiment: Experiment
    cells: Sequence[PlannedCell]
    threads: int
    """How many threads play the runs, unless a cluster does."""
    inputs: Inputs
    provenance: dict[str, Any]

    def results(
        self, finished: RunSet, store: Path | Mapping[str, TableIndex], provenance: dict[str, Any]
    ) -> Results:
        """The results of the runs that have finished, whose tables lie in `store`."""
        populations = {cell.stored.key: cell.experiment.population for cell in self.cells}
        # These are not lambdas, so that results can be sent between processes.
        experiment, network = partial(as_experiment, self.experiment), partial(_of_cell, populations)
        return Results([cell.stored for cell in self.cells], finished, store, provenance, experiment, network)


def plan_experiment(
    experiment: Experiment, workers: int | None, *, on_disk: bool, remote: bool
) -> ExperimentPlan:
    """`on_disk` says that the results go to a folder, and `remote` that a cluster plays the runs."""
    starts = StartReader(experiment)
    cells = plan_cells(experiment, starts)
    threads = fit_machine(cells, workers, on_disk=on_disk, remote=remote).workers
    inputs = Inputs(experiment, starts)
    if on_disk:
        cells = list(with_lasting_keys(cells, inputs))
    provenance = make_provenance(experiment, cells, inputs.hashes)
    return ExperimentPlan(experiment, cells, threads, inputs, provenance)


def estimate(
    experiment: Experiment | str | os.PathLike[str], workers: int | None = None, *, on_disk: bool = False
) -> Estimate:
    """Make every check that `run` makes before it starts. `on_disk` says that the run will be given `out`."""
    check_room_to_start()
    return fit_machine(plan_cells(as_experiment(experiment)), workers, on_disk=on_disk)


def _of_cell(populations: dict[str, Any], cell: StoredCell) -> Any:
    return populations[cell.key]
