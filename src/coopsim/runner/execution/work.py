"""Play the runs that are missing, and hand each to its keeper. Only the calling thread writes."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass

from coopsim.results.spans import RunSet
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
from coopsim.wording import counted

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
    tasks = TaskQueue(remaining.resumed, remaining.fresh, workers, keeper.saved, failures)
    events = cluster.play(tasks) if cluster else _play_here(tasks, workers, keeper.saved is not None)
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
    by_key, saved = {cell.stored.key: cell for cell in cells}, keeper.saved
    missing = RunSet(span for cell in cells for span in keeper.finished.lacks(cell.stored.runs))
    taken, resumed, rounds = RunSet(), [], 0.0
    for runs, generation in saved.checkpoints.items() if saved else ():
        if missing.covers(runs) and not any(map(taken.within, runs)):
            taken.update(runs)
            resumed.append([Job(by_key[span.cell], span.start, span.stop) for span in runs])
            rounds += sum(job.size * job._replace(since=generation).rounds_per_run for job in resumed[-1])
    fresh = [Job(by_key[span.cell], *part[1:]) for span in missing for part in taken.lacks(span)]
    if saved:
        fresh = [part for job in fresh for part in saved.with_starts(job)]
    rounds += sum(job.size * job.rounds_per_run for job in fresh)
    asked = sum(cell.stored.replicates for cell in cells)
    return _Remaining(fresh, resumed, rounds, asked - len(missing), asked)


def _announce(cells: Sequence[PlannedCell], remaining: _Remaining, display: Display) -> None:
    populations = {id(cell.experiment.population): cell.experiment.population for cell in cells}
    lines = dict.fromkeys("; ".join(population.describe()) for population in populations.values())
    for line in list(lines)[:_MOST_POPULATIONS_DESCRIBED]:
        display.notice(line)
    if len(lines) > _MOST_POPULATIONS_DESCRIBED:
        display.notice(f"and {len(lines) - _MOST_POPULATIONS_DESCRIBED:,} other populations")
    models = dict.fromkeys(str(cell.experiment.match.payoffs) for cell in cells)
    display.notice(f"match.payoffs: {' or '.join(models)}")
    resumed = sum(job.size for batch in remaining.resumed for job in batch)
    if remaining.runs_done or resumed:
        under_way = f", and {resumed:,} go on from checkpoints" if resumed else ""
        display.notice(
            f"{remaining.runs_done:,} of {remaining.runs_asked:,} runs are already done{under_way}"
        )
    for since in sorted({job.since for job in remaining.fresh} - {0}):
        count = sum(job.size for job in remaining.fresh if job.since == since)
        display.notice(f"lengthening {counted(count, 'run')} from {since + 1:,} generations")


def _play_here(tasks: TaskQueue, threads: int, checkpoints: bool) -> Generator[Event, None, None]:
    return on_threads(
        lambda task, started: play(task, checkpoints, started),
        iter(tasks.take, None),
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
            keeper.add(event)
            tasks.note_finished(event.runs)
            advance(0, sum(span.size for span in event.records))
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
