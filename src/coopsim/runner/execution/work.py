"""Play the runs that are missing, and hand each to its keeper. Only the calling thread writes."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass

from coopsim.runner.execution.batches import Job
from coopsim.runner.execution.cluster import Cluster
from coopsim.runner.execution.events import BatchFailed, BatchFinished, Checkpoint, Event, Progress
from coopsim.runner.execution.failures import Failures
from coopsim.runner.execution.keeper import Keeper
from coopsim.runner.execution.play import play
from coopsim.runner.execution.task_queue import TaskQueue
from coopsim.runner.execution.threads import on_threads
from coopsim.runner.planning.cells import PlannedCell
from coopsim.runner.planning.plan import ExperimentPlan
from coopsim.runner.progress import Display

_MOST_POPULATIONS_DESCRIBED = 5


@dataclass(frozen=True)
class _Remaining:
    """The work that a keeper still lacks."""

    fresh: list[Job]
    resumed: list[list[Job]]
    """The batches that go on from checkpoints."""
    rounds: float
    runs_done: int
    runs_asked: int


def play_missing_runs(
    plan: ExperimentPlan, keeper: Keeper, cluster: Cluster | None, display: Display
) -> None:
    """If some runs fail, RunError is raised once the others have finished."""
    remaining = _remaining_work(plan.cells, keeper)
    if remaining.runs_done == remaining.runs_asked:
        return
    _announce(plan.cells, remaining, display)
    workers = cluster.wait_for_workers(display) if cluster else plan.threads
    failures = Failures(plan.cells, keeper.finished)
    tasks = TaskQueue(remaining.resumed, remaining.fresh, workers, keeper.checkpoints, failures)
    events = cluster.play(tasks) if cluster else _play_here(tasks, workers, keeper.checkpoints is not None)
    bar = display.bar(remaining.rounds, remaining.runs_asked, remaining.runs_done)
    with bar as advance, closing(tasks), closing(events):
        isolated = _receive(events, keeper, tasks, failures, display, advance)
    if isolated:
        display.notice(
            f"isolated nodes: up to {isolated:,} in a run; they neither die nor reproduce, "
            "and are left out of the mean payoff"
        )
    failures.raise_if_any()


def _remaining_work(cells: Sequence[PlannedCell], keeper: Keeper) -> _Remaining:
    everything = [Job(cell, replicate) for cell in cells for replicate in range(cell.stored.replicates)]
    jobs = {job.id: job for job in everything if job.id not in keeper.finished}
    rounds, done = float(sum(job.cell.rounds for job in jobs.values())), len(everything) - len(jobs)
    resumed = []
    for runs, played in keeper.checkpoints.saved.items() if keeper.checkpoints else ():
        if jobs.keys() >= set(runs):
            resumed.append([jobs.pop(run) for run in runs])
            rounds -= played * sum(job.cell.rounds for job in resumed[-1])
    return _Remaining(list(jobs.values()), resumed, rounds, done, len(everything))


def _announce(cells: Sequence[PlannedCell], remaining: _Remaining, display: Display) -> None:
    populations = {id(cell.experiment.population): cell.experiment.population for cell in cells}
    lines = dict.fromkeys("; ".join(population.describe()) for population in populations.values())
    for line in list(lines)[:_MOST_POPULATIONS_DESCRIBED]:
        display.notice(line)
    if len(lines) > _MOST_POPULATIONS_DESCRIBED:
        display.notice(f"and {len(lines) - _MOST_POPULATIONS_DESCRIBED:,} other populations")
    models = dict.fromkeys(str(cell.experiment.match.payoffs) for cell in cells)
    display.notice(f"match.payoffs: {' or '.join(models)}")
    resumed = sum(map(len, remaining.resumed))
    if remaining.runs_done or resumed:
        under_way = f", and {resumed:,} go on from checkpoints" if resumed else ""
        display.notice(
            f"{remaining.runs_done:,} of {remaining.runs_asked:,} runs are already done{under_way}"
        )


def _play_here(tasks: TaskQueue, threads: int, checkpoints: bool) -> Generator[Event, None, None]:
    return on_threads(
        lambda task, started: play(task, checkpoints, started),
        iter(lambda: tasks.take(wait=True), None),
        min(threads, tasks.first_batches),
    )


def _receive(
    events: Generator[Event, None, None],
    keeper: Keeper,
    tasks: TaskQueue,
    failures: Failures,
    display: Display,
    advance: Callable[[float, int], None],
) -> int:
    """Act on each event as it comes. Returns the most isolated nodes in any run."""
    isolated = 0
    for event in events:
        if isinstance(event, Progress):
            advance(event.rounds, 0)
        elif isinstance(event, Checkpoint):
            keeper.add_checkpoint(event)
        elif isinstance(event, BatchFinished):
            keeper.add(event.records)
            tasks.note_finished(list(event.records))
            advance(0, len(event.records))
            isolated = max(isolated, event.isolated)
        else:
            _note_failed(event, tasks, failures, display)
            if failures.is_hopeless:
                break
        del event  # An event may be large, and the next may be long in coming.
    return isolated


def _note_failed(event: BatchFailed, tasks: TaskQueue, failures: Failures, display: Display) -> None:
    is_first = not failures.count
    tasks.note_failed(event)
    if is_first and failures.count and tasks.has_work:
        for line in (*failures.describe().splitlines(), "The other runs go on."):
            display.notice(line)
