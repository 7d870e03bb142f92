"""Play the runs that are missing, and hand each to its keeper. Only the calling thread writes."""

from collections.abc import Generator, Sequence, Set
from contextlib import closing
from dataclasses import dataclass
from typing import Protocol

from coopsim.results.records import Record, RunId
from coopsim.runner.batches import Job
from coopsim.runner.cells import PlannedCell
from coopsim.runner.checkpoints import Checkpoints
from coopsim.runner.cluster import Cluster
from coopsim.runner.failures import Failures
from coopsim.runner.play import Checkpoint, Event, Failed, Finished, Progress, play
from coopsim.runner.progress import Display
from coopsim.runner.schedule import Schedule
from coopsim.runner.threads import on_threads

_MOST_POPULATIONS_DESCRIBED = 5


class Keeper(Protocol):
    """Takes the work as it is done."""

    @property
    def finished(self) -> Set[RunId]: ...

    @property
    def checkpoints(self) -> Checkpoints | None: ...

    def add(self, records: dict[RunId, Record]) -> None: ...

    def add_checkpoint(self, checkpoint: Checkpoint) -> None: ...


@dataclass(frozen=True)
class Work:
    cluster: Cluster | None
    threads: int
    display: Display

    def do(self, cells: Sequence[PlannedCell], keeper: Keeper) -> None:
        """If some runs fail, it raises RunError once the others have finished."""
        finished, checkpoints = keeper.finished, keeper.checkpoints
        everything = [Job(cell, replicate) for cell in cells for replicate in range(cell.stored.replicates)]
        jobs = {job.id: job for job in everything if job.id not in finished}
        rounds, done = float(sum(job.cell.rounds for job in jobs.values())), len(everything) - len(jobs)
        resumed = []
        for runs, played in checkpoints.saved.items() if checkpoints else ():
            if jobs.keys() >= set(runs):
                resumed.append([jobs.pop(run) for run in runs])
                rounds -= played * sum(job.cell.rounds for job in resumed[-1])
        self._describe(cells)
        if done or resumed:
            under_way = f", and {sum(map(len, resumed)):,} go on from checkpoints" if resumed else ""
            self.display.notice(f"{done:,} of {len(everything):,} runs are already done{under_way}")

        workers = self.cluster.wait_for_workers(self.display) if self.cluster else self.threads
        failures = Failures(cells, finished)
        schedule = Schedule(resumed, list(jobs.values()), workers, checkpoints, failures)
        events, isolated = self._events(schedule, checkpoints is not None), 0
        with self.display.bar(rounds, len(everything), done) as advance, closing(schedule), closing(events):
            for event in events:
                if isinstance(event, Progress):
                    advance(event.rounds, 0)
                elif isinstance(event, Checkpoint):
                    keeper.add_checkpoint(event)
                elif isinstance(event, Finished):
                    keeper.add(event.records)
                    schedule.note_finished(list(event.records))
                    advance(0, len(event.records))
                    isolated = max(isolated, event.isolated)
                else:
                    self._note_failed(event, schedule, failures)
                    if failures.is_hopeless:
                        break
                del event  # it may be large, and the next one long in coming
        if isolated:
            self.display.notice(
                f"isolated nodes: up to {isolated:,} in a run; they neither die nor reproduce, "
                "and are left out of the mean payoff"
            )
        failures.raise_if_any()

    def _events(self, schedule: Schedule, checkpoints: bool) -> Generator[Event, None, None]:
        if self.cluster:
            return self.cluster.play(schedule)
        return on_threads(
            lambda task, started: play(task, checkpoints, started),
            iter(lambda: schedule.take(wait=True), None),
            min(self.threads, schedule.first_batches),
        )

    def _note_failed(self, event: Failed, schedule: Schedule, failures: Failures) -> None:
        is_first = not failures.count
        schedule.note_failed(event)
        if is_first and failures.count and schedule.has_work:
            for line in (*failures.describe().splitlines(), "The other runs go on."):
                self.display.notice(line)

    def _describe(self, cells: Sequence[PlannedCell]) -> None:
        populations = {id(cell.experiment.population): cell.experiment.population for cell in cells}
        lines = dict.fromkeys("; ".join(population.describe()) for population in populations.values())
        for line in list(lines)[:_MOST_POPULATIONS_DESCRIBED]:
            self.display.notice(line)
        if len(lines) > _MOST_POPULATIONS_DESCRIBED:
            self.display.notice(f"and {len(lines) - _MOST_POPULATIONS_DESCRIBED:,} other populations")
        models = dict.fromkeys(str(cell.experiment.match.payoffs) for cell in cells)
        self.display.notice(f"match.payoffs: {' or '.join(models)}")
