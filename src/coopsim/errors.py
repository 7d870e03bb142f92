"""The errors that users are meant to read."""

from typing import Any


class CoopsimError(Exception):
    """A failure whose message says all that the user needs; the command shows no traceback."""


class ExperimentError(CoopsimError, ValueError):
    """A mistake in what was asked for, found before any work. The command exits with status 2."""


class RunError(CoopsimError, RuntimeError):
    """A run that started and could not go on. The command exits with status 1."""

    results: Any = None
    """From `run`, the `Results` of the runs that finished."""


class BatchError(RunError):
    """The failure of one among several runs that are played together."""

    def __init__(self, message: str, index: int = 0) -> None:
        super().__init__(message)
        self.index = index
