"""What a batch reports while it is played."""

from dataclasses import dataclass
from typing import Any

from coopsim.results.records import Record, RunId


@dataclass(frozen=True)
class Progress:
    rounds: float


@dataclass(frozen=True)
class Checkpoint:
    runs: list[RunId]
    played: float
    """The fraction of the generations that has been played."""
    content: dict[str, Any]


@dataclass(frozen=True)
class BatchFinished:
    records: dict[RunId, Record]
    isolated: int
    """The most isolated nodes in any of the runs."""


@dataclass(frozen=True)
class BatchFailed:
    """A batch has ended in an error, and none of its runs has finished."""

    runs: list[RunId]
    culprit: RunId | None
    """The run at fault, if the engine can tell."""
    cause: str
    error: Exception | None


Event = Progress | Checkpoint | BatchFinished | BatchFailed
