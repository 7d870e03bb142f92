"""Collect the rows that the runs of a batch will store."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from coopsim.results.records import Block, Record, RunId
from coopsim.runner.execution.batches import Job

if TYPE_CHECKING:
    from coopsim.engine import Batch


class Recording:
    """The measures and the snapshots of a batch so far."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        self._jobs = jobs
        self._series: list[Block] = []
        """The measures in each block are indexed by generation, run and measure."""
        self._snapshots: list[list[Record]] = []
        """For each stored generation, a record for each run."""

    @property
    def series_bytes(self) -> int:
        return sum(block["measures"].nbytes for block in self._series)

    def add_measures(self, generations: np.ndarray, measures: np.ndarray) -> None:
        """Take what `Batch.advance` returns."""
        # The first block is kept even if it is empty, so that the series always has its columns.
        if len(generations) or not self._series:
            self._series.append({"generation": generations, "measures": measures.swapaxes(0, 1)})

    def add_snapshot(self, batch: "Batch") -> None:
        """A run that has stopped is left out. `records` adds its last generation."""
        self._snapshots.append(
            [
                _snapshot(
                    batch,
                    index,
                    job,
                    batch.generation - 1,
                    is_last=batch.generation == job.cell.experiment.generations,
                )
                if np.isnan(stopped_at)
                else {"agents": {}, "networks": {}}
                for index, (job, stopped_at) in enumerate(zip(self._jobs, batch.stopped_at(), strict=True))
            ]
        )

    def saved(self) -> dict[str, Any]:
        """The recording's part of a checkpoint."""
        self._series = [joined(self._series)]
        return {"series": self._series[0], "snapshots": list(self._snapshots)}

    def restore(self, saved: dict[str, Any]) -> None:
        self._series, self._snapshots = [saved["series"]], saved["snapshots"]

    def records(self, batch: "Batch") -> dict[RunId, Record]:
        """Each run's rows of every table, once the batch has ended."""
        series, means = joined(self._series), batch.means()
        records = {}
        for index, (job, stopped_at) in enumerate(zip(self._jobs, batch.stopped_at(), strict=True)):
            own = {"generation": series["generation"], "measures": series["measures"][:, index]}
            snapshots, summary = [snapshot[index] for snapshot in self._snapshots], means[index : index + 1]
            if not np.isnan(stopped_at):
                last = math.ceil(stopped_at)
                earlier = {name: column[own["generation"] < last] for name, column in own.items()}
                own = joined([earlier, {"generation": np.array([last]), "measures": summary}])
                snapshots.append(_snapshot(batch, index, job, last, is_last=True))
            records[job.id] = {
                "series": own,
                "agents": joined([snapshot["agents"] for snapshot in snapshots]),
                "networks": joined([snapshot["networks"] for snapshot in snapshots]),
                "replicates": {"measures": summary},
            }
        return records


def _snapshot(batch: "Batch", index: int, job: Job, generation: int, *, is_last: bool) -> Record:
    """A run's agents and network in the latest generation that it has played."""
    experiment, agents = job.cell.experiment, batch.agents(index)
    if job.cell.labels is not None:
        agents["node"] = job.cell.labels[agents["node"]]
    links: Block = {}
    if job.cell.stored.fixed_network is None and (is_last or experiment.relinking):
        network = batch.network(index)
        if network is not None:
            links = {"source": network.edges[:, 0], "target": network.edges[:, 1]}
            if network.weights is not None:
                links["weight"] = network.weights
            links["generation"] = np.broadcast_to(generation, len(network.edges))
    return {
        "agents": {"generation": np.broadcast_to(generation, len(agents["node"])), **agents},
        "networks": links,
    }


def joined(blocks: list[Block]) -> Block:
    blocks = [block for block in blocks if block] or [{}]
    if len(blocks) == 1:
        return blocks[0]
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
