"""Hand out batches. When one run makes its batch fail, the batch's other runs are queued again."""

import threading
from collections import deque
from collections.abc import Sequence

from coopsim.results.records import RunId
from coopsim.runner.execution.batches import Job, Task, divide, threads_for
from coopsim.runner.execution.events import BatchFailed
from coopsim.runner.execution.failures import Failures, Urgency
from coopsim.runner.execution.keeper import SavedBatches


class TaskQueue:
    """Any thread may take a task. The thread that receives the events reports how each task ended."""

    def __init__(
        self,
        resumed: Sequence[list[Job]],
        fresh: Sequence[Job],
        workers: int,
        checkpoints: SavedBatches | None,
        failures: Failures,
    ) -> None:
        self._workers, self._checkpoints, self._failures = workers, checkpoints, failures
        self._waiting: dict[Urgency, deque[list[Job]]] = {urgency: deque() for urgency in Urgency}
        self._waiting[Urgency.NONE] += [*resumed, *divide(fresh, workers)]
        self.first_batches = len(self._waiting[Urgency.NONE])
        """How many batches there are unless one fails."""
        self._playing: dict[RunId, list[Job]] = {}
        """The batches under way, each under the id of its first run."""
        self._has_failed = False
        self._changed = threading.Condition()

    @property
    def has_work(self) -> bool:
        with self._changed:
            return any(map(any, self._waiting.values())) or bool(self._playing)

    def take(self, wait: bool) -> Task | None:
        """With `wait`, None comes only when no batch is left that could fail and leave work."""
        with self._changed:
            while not (batch := self._next_batch()):
                if not (wait and self._playing):
                    return None
                self._changed.wait()
            runs = [job.id for job in batch]
            self._playing[runs[0]] = batch
            self._failures.note_started(runs)
        state = self._checkpoints.read(runs) if self._checkpoints and self._is_saved(batch) else None
        return Task(batch, threads_for(batch, self.first_batches, self._workers), state)

    def note_finished(self, runs: Sequence[RunId]) -> None:
        with self._changed:
            del self._playing[runs[0]]
            self._failures.note_finished(runs)
            self._changed.notify_all()

    def note_failed(self, event: BatchFailed) -> None:
        """The batch's other runs start again. No result depends on the batch, so theirs are unchanged.

        They go in two halves. That finds a culprit whom the engine cannot name, and keeps many failures from
        each costing a whole batch's work.
        """
        is_alone = len(event.runs) == 1
        culprit = event.runs[0] if is_alone else event.culprit
        # A lone run keeps its checkpoint if the fault may be the machine's, such as a lack of memory.
        if self._checkpoints and (event.culprit or not is_alone):
            self._checkpoints.remove(event.runs)
        with self._changed:
            others = [job for job in self._playing.pop(event.runs[0]) if job.id != culprit]
            if culprit:
                self._failures.note_failed(culprit, event.cause, event.error)
            if not self._has_failed:
                self._has_failed = True
                self._bring_trial_forward()
            for urgency, waiting in self._waiting.items():
                alike = [job for job in others if self._failures.urgency(job.id) is urgency]
                waiting.extendleft([alike[len(alike) // 2 :], alike[: len(alike) // 2]])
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
                if batch := [job for job in waiting.popleft() if not self._failures.is_given_up(job.id)]:
                    return batch
        return []

    def _bring_trial_forward(self) -> None:
        trial: dict[RunId, Job] = {}
        for batch in self._waiting[Urgency.NONE]:
            if not self._is_saved(batch):
                trial |= {job.id: job for job in batch if self._failures.urgency(job.id) is Urgency.TRIAL}
                batch[:] = [job for job in batch if job.id not in trial]
        self._waiting[Urgency.TRIAL] += divide(list(trial.values()), self._workers)

    def _is_saved(self, batch: Sequence[Job]) -> bool:
        return self._checkpoints is not None and tuple(job.id for job in batch) in self._checkpoints.saved
