"""The runs that have failed, and whether the others are still worth playing.

A rule that always fails must not take the whole study's time to say so. So some runs, chosen before they are
played, serve as a trial: ten spread over the experiment, and the first ten to start in each cell. If all of a
trial fail and no other run has finished, the experiment or the cell is given up. A count of failures would
not do, since in a large batch even rare ones come before any run finishes.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import Enum, auto

from coopsim.errors import RunError
from coopsim.results.records import RunId
from coopsim.runner.planning.cells import PlannedCell

TRIAL_RUNS = 10
_MOST_LINES = 5
_MOST_REPLICATES = 20


class Urgency(Enum):
    """The open trial that a run belongs to, in the order in which to play them."""

    TRIAL = auto()
    CELL_TRIAL = auto()
    NONE = auto()


class Failures:
    def __init__(self, cells: Sequence[PlannedCell], finished: Iterable[RunId]) -> None:
        self._cells = {cell.stored.key: cell.stored for cell in cells}
        self._sound_cells = {run.cell for run in finished} & self._cells.keys()
        self._trial = _spread(cells)
        self._cell_trials: dict[str, list[RunId]] = defaultdict(list)
        self._causes: dict[RunId, str] = {}
        self._first_error: Exception | None = None

    @property
    def count(self) -> int:
        return len(self._causes)

    @property
    def is_hopeless(self) -> bool:
        return not self._sound_cells and self._has_failed(self._trial)

    def is_given_up(self, run: RunId) -> bool:
        # The experiment's trial needs all of its runs, also those of a cell that is given up.
        return self._is_hopeless_cell(run.cell) and not self._is_in_trial(run)

    def urgency(self, run: RunId) -> Urgency:
        if self._is_in_trial(run):
            return Urgency.TRIAL
        if run.cell not in self._sound_cells and run in self._cell_trials.get(run.cell, ()):
            return Urgency.CELL_TRIAL
        return Urgency.NONE

    def note_started(self, runs: Iterable[RunId]) -> None:
        for run in runs:
            if len(trial := self._cell_trials[run.cell]) < TRIAL_RUNS and run not in trial:
                trial.append(run)

    def note_finished(self, runs: Iterable[RunId]) -> None:
        self._sound_cells.update(run.cell for run in runs)

    def note_failed(self, run: RunId, cause: str, error: Exception | None) -> None:
        self._causes[run] = cause
        self._first_error = self._first_error or error

    def raise_if_any(self) -> None:
        if not self._causes:
            return
        lines = [self.describe()]
        if self.is_hopeless:
            if self.count < sum(cell.replicates for cell in self._cells.values()):
                lines.append("No run has finished, so the rest were not played.")
        elif given_up := sum(map(self._is_cut_short, self._cells)):
            cells = "1 cell" if given_up == 1 else f"{given_up:,} cells"
            lines.append(f"In {cells} the first {TRIAL_RUNS} runs all failed, so the rest were not played.")
        raise RunError("\n".join(lines)) from self._first_error

    def describe(self) -> str:
        """A line for each cell and kind of cause, with the cause as its first replicate met it."""
        places = {key: place for place, key in enumerate(self._cells)}
        alike: dict[tuple[str, str], list[RunId]] = defaultdict(list)
        for run in sorted(self._causes, key=lambda run: (places[run.cell], run.replicate)):
            alike[run.cell, re.sub(r"\d+", "", self._causes[run])].append(run)
        groups = list(alike.values())
        lines = [f"{self._name(runs)} failed: {self._causes[runs[0]]}" for runs in groups[:_MOST_LINES]]
        if others := sum(map(len, groups[_MOST_LINES:])):
            lines.append(f"and {others:,} more; `missing` in the results lists them")
        return "\n".join(lines)

    def _name(self, runs: Sequence[RunId]) -> str:
        numbers = ", ".join(str(run.replicate) for run in runs[:_MOST_REPLICATES])
        more = f" and {len(runs) - _MOST_REPLICATES:,} more" * (len(runs) > _MOST_REPLICATES)
        settings = ", ".join(
            f"{axis} = {value!r}" for axis, value in self._cells[runs[0].cell].settings.items()
        )
        return f"replicate{'s' * (len(runs) > 1)} {numbers}{more}{f' with {settings}' * bool(settings)}"

    def _is_in_trial(self, run: RunId) -> bool:
        return not self._sound_cells and run in self._trial

    def _is_hopeless_cell(self, key: str) -> bool:
        return key not in self._sound_cells and self._has_failed(self._cell_trials.get(key, ()))

    def _is_cut_short(self, key: str) -> bool:
        return self._is_hopeless_cell(key) and not self._causes.keys() >= set(self._cells[key].runs)

    def _has_failed(self, trial: Sequence[RunId]) -> bool:
        return len(trial) == TRIAL_RUNS and all(run in self._causes for run in trial)


def _spread(cells: Sequence[PlannedCell]) -> list[RunId]:
    """The first replicates of cells that lie evenly from the first to the last."""
    count = min(len(cells), TRIAL_RUNS)
    chosen = [cells[place * (len(cells) - 1) // max(1, count - 1)].stored for place in range(count)]
    runs = [RunId(cell.key, n) for n in range(TRIAL_RUNS) for cell in chosen if n < cell.replicates]
    return runs[:TRIAL_RUNS]
