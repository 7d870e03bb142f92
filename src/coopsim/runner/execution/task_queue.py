"""Hand out batches. When one run makes its batch fail, the batch's other runs are queued again."""

import threading
from collections import deque
from collections.abc import Callable, Sequence

from coopsim.results.spans import Span
from coopsim.runner.execution.batches import divide, merged, rounds_per_run, single_runs, threads_for
from coopsim.runner.execution.failures import Failures, Urgency
from coopsim.runner.execution.messages import BatchFailed, Job, Task, Work
from coopsim.runner.planning.cells import PlannedCell


class TaskQueue:
    """Any thread may take a task. The thread that receives the events reports how each task ended."""

    def __init__(self, work: Work, cells: Sequence[PlannedCell], workers: int) -> None:
        self._workers, self._read, self._failures = workers, work.read, Failures(cells, work.finished)
        self._resumed = {batch[0].span for batch in work.resumed}
        batches = [*work.resumed, *divide(work.jobs, workers)]
        self._waiting: dict[Urgency, deque[list[Job]]] = {urgency: deque() for urgency in Urgency}
        self._waiting[Urgency.NONE] += batches
        self.busy_workers = min(workers, len(batches))
        self.rounds = sum(job.span.size * rounds_per_run(job) for batch in batches for job in batch)
        self._playing: dict[Span, list[Job]] = {}
        """The batches under way, each under its first span."""
        self._has_failed = False
        self._changed = threading.Condition()

    @property
    def is_hopeless(self) -> bool:
        return self._failures.is_hopeless

    def raise_if_any_failed(self) -> None:
        self._failures.raise_if_any()

    def take(self, wait: bool = True) -> Task | None:
        """With `wait`, None comes only when no batch is left that could fail and leave work."""
        with self._changed:
            while not (batch := self._next_batch()):
                if not (wait and self._playing):
                    return None
                self._changed.wait()
            self._playing[batch[0].span] = batch
            self._failures.note_started(job.span for job in batch)
        cell, since = batch[0].cell, batch[0].since
        threads = threads_for(cell, self.busy_workers, self._workers)
        saved = self._read(batch) if self._read and since else None
        return Task(batch, threads, self._read is not None and cell.has_last_state, saved)

    def note_finished(self, runs: Sequence[Span]) -> None:
        with self._changed:
            del self._playing[runs[0]]
            self._failures.note_finished(runs)
            self._changed.notify_all()

    def note_failed(self, event: BatchFailed, notice: Callable[[str], None]) -> None:
        """The batch's other runs start again. No result depends on the batch, so theirs are unchanged.

        They go in two halves. That finds a culprit whom the engine cannot name, and keeps many failures from
        each costing a whole batch's work.
        """
        is_alone = sum(span.size for span in event.runs) == 1
        is_first = not self._failures.count
        with self._changed:
            culprit = event.runs[0] if is_alone else event.culprit
            others = [run for run in single_runs(self._playing.pop(event.runs[0])) if run.span != culprit]
            if event.runs[0] in self._resumed:  # The checkpoint serves only the whole batch.
                self._resumed.remove(event.runs[0])
                others = [run._replace(since=0) for run in others]
            if culprit:
                self._failures.note_failed(culprit, event.cause, event.error)
            if not self._has_failed:
                self._has_failed = True
                self._bring_trial_forward()
            for urgency, waiting in self._waiting.items():
                alike = [run for run in others if self._failures.urgency(run.span) is urgency]
                waiting.extendleft([merged(alike[len(alike) // 2 :]), merged(alike[: len(alike) // 2])])
            has_work = any(map(any, self._waiting.values())) or bool(self._playing)
            self._changed.notify_all()
        if is_first and culprit and has_work:
            for line in (*self._failures.describe().splitlines(), "The other runs go on."):
                notice(line)

    def close(self) -> None:
        """Let the threads that wait for a task go."""
        with self._changed:
            self._waiting.clear()
            self._playing.clear()
            self._changed.notify_all()

    def _next_batch(self) -> list[Job]:
        for waiting in self._waiting.values():
            while waiting:
                batch = waiting.popleft()
                is_whole = bool(batch) and batch[0].span in self._resumed
                if (
                    self._has_failed
                    and not is_whole
                    and any(self._failures.is_hopeless_cell(job.span.cell) for job in batch)
                ):
                    batch = merged(
                        run for run in single_runs(batch) if not self._failures.is_given_up(run.span)
                    )
                if batch:
                    return batch
        return []

    def _bring_trial_forward(self) -> None:
        trial: list[Job] = []
        for batch in self._waiting[Urgency.NONE]:
            if batch[0].span not in self._resumed and self._failures.has_trial_run(job.span for job in batch):
                runs = [
                    (run, self._failures.urgency(run.span) is Urgency.TRIAL) for run in single_runs(batch)
                ]
                trial += [run for run, is_in_trial in runs if is_in_trial]
                batch[:] = merged(run for run, is_in_trial in runs if not is_in_trial)
        self._waiting[Urgency.TRIAL] += divide(trial, self._workers)
