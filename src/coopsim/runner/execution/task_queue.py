"""Hand out batches. When one run makes its batch fail, the batch's other runs are queued again."""

import threading
from collections import deque
from collections.abc import Sequence

from coopsim.results.spans import Span
from coopsim.runner.execution.batches import Job, divide, merged, single_runs, threads_for
from coopsim.runner.execution.events import BatchFailed, Task
from coopsim.runner.execution.failures import Failures, Urgency
from coopsim.runner.execution.keeper import SavedWork


class TaskQueue:
    """Any thread may take a task. The thread that receives the events reports how each task ended."""

    def __init__(
        self,
        resumed: Sequence[list[Job]],
        fresh: Sequence[Job],
        workers: int,
        saved: SavedWork | None,
        failures: Failures,
    ) -> None:
        self._workers, self._saved, self.failures = workers, saved, failures
        self._waiting: dict[Urgency, deque[list[Job]]] = {urgency: deque() for urgency in Urgency}
        self._waiting[Urgency.NONE] += [*resumed, *divide(fresh, workers)]
        self.first_batches = len(self._waiting[Urgency.NONE])
        """How many batches there are unless one fails."""
        self._playing: dict[Span, list[Job]] = {}
        """The batches under way, each under its first span."""
        self._has_failed = False
        self._changed = threading.Condition()

    @property
    def has_work(self) -> bool:
        with self._changed:
            return any(map(any, self._waiting.values())) or bool(self._playing)

    def take(self, wait: bool = True) -> Task | None:
        """With `wait`, None comes only when no batch is left that could fail and leave work."""
        with self._changed:
            while not (batch := self._next_batch()):
                if not (wait and self._playing):
                    return None
                self._changed.wait()
            self._playing[batch[0].span] = batch
            self.failures.note_started(job.span for job in batch)
        threads = threads_for(batch[0].cell, self.first_batches, self._workers)
        if self._saved is None:
            return Task(batch, threads, keeps_last_state=False)
        return Task(batch, threads, all(job.cell.has_last_state for job in batch), self._saved.read(batch))

    def note_finished(self, runs: Sequence[Span]) -> None:
        with self._changed:
            del self._playing[runs[0]]
            self.failures.note_finished(runs)
            self._changed.notify_all()

    def note_failed(self, event: BatchFailed) -> None:
        """The batch's other runs start again. No result depends on the batch, so theirs are unchanged.

        They go in two halves. That finds a culprit whom the engine cannot name, and keeps many failures from
        each costing a whole batch's work.
        """
        is_alone = sum(span.size for span in event.runs) == 1
        # A lone run keeps its checkpoint if the fault may be the machine's, such as a lack of memory.
        if self._saved and (event.culprit or not is_alone):
            self._saved.remove_checkpoint(event.runs)
        with self._changed:
            culprit = event.runs[0] if is_alone else event.culprit
            others = [run for run in single_runs(self._playing.pop(event.runs[0])) if run.span != culprit]
            if culprit:
                self.failures.note_failed(culprit, event.cause, event.error)
            if not self._has_failed:
                self._has_failed = True
                self._bring_trial_forward()
            for urgency, waiting in self._waiting.items():
                alike = [run for run in others if self.failures.urgency(run.span) is urgency]
                waiting.extendleft([merged(alike[len(alike) // 2 :]), merged(alike[: len(alike) // 2])])
            self._changed.notify_all()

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
                if self._has_failed and any(self.failures.is_hopeless_cell(job.span.cell) for job in batch):
                    batch = merged(
                        run for run in single_runs(batch) if not self.failures.is_given_up(run.span)
                    )
                if batch:
                    return batch
        return []

    def _bring_trial_forward(self) -> None:
        trial: list[Job] = []
        for batch in self._waiting[Urgency.NONE]:
            spans = tuple(job.span for job in batch)
            if self.failures.has_trial_run(spans) and not (self._saved and spans in self._saved.checkpoints):
                runs = [(run, self.failures.urgency(run.span) is Urgency.TRIAL) for run in single_runs(batch)]
                trial += [run for run, is_in_trial in runs if is_in_trial]
                batch[:] = merged(run for run, is_in_trial in runs if not is_in_trial)
        self._waiting[Urgency.TRIAL] += divide(trial, self._workers)
