"""What execution needs of the place that keeps its work, which is a folder or memory."""

from collections.abc import Mapping, Sequence, Set
from typing import Any, Protocol

from coopsim.public_results import Results
from coopsim.results.records import Record, RunId
from coopsim.runner.execution.events import Checkpoint


class SavedBatches(Protocol):
    """The checkpoints from which batches can go on."""

    @property
    def saved(self) -> Mapping[tuple[RunId, ...], float]:
        """The runs of each batch, and the fraction of their generations that is played."""

    def read(self, runs: Sequence[RunId]) -> dict[str, Any] | None: ...

    def remove(self, runs: Sequence[RunId]) -> None: ...


class Keeper(Protocol):
    """Takes the work as it is done."""

    @property
    def finished(self) -> Set[RunId]: ...

    @property
    def checkpoints(self) -> SavedBatches | None: ...

    def add(self, records: dict[RunId, Record]) -> None: ...

    def add_checkpoint(self, checkpoint: Checkpoint) -> None: ...

    def results(self) -> Results: ...
