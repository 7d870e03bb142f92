"""What execution needs of the place that keeps its work, which is a folder or memory."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from coopsim.public_results import Results
from coopsim.results.spans import RunSet, Span
from coopsim.runner.execution.batches import Job
from coopsim.runner.execution.events import BatchFinished, Checkpoint


class SavedWork(Protocol):
    """What a folder has of runs that are not finished: checkpoints, and shorter runs."""

    @property
    def checkpoints(self) -> Mapping[tuple[Span, ...], int]:
        """The runs of each saved batch, and how many generations they have played."""

    def with_starts(self, job: Job) -> list[Job]:
        """The job's runs, each with the first generation that it must play."""

    def read(self, jobs: Sequence[Job]) -> dict[str, Any] | None:
        """What a batch goes on from, or None if it starts at generation 0. Any thread may call this."""

    def remove_checkpoint(self, runs: tuple[Span, ...]) -> None: ...


class Keeper(Protocol):
    """Takes the work as it is done."""

    @property
    def finished(self) -> RunSet: ...

    @property
    def saved(self) -> SavedWork | None: ...

    def add(self, event: BatchFinished) -> None: ...

    def add_checkpoint(self, checkpoint: Checkpoint) -> None: ...

    def results(self) -> Results: ...
