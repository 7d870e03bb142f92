"""The phase in which agents are replaced one event at a time. A generation has an event for each agent."""

from collections.abc import Iterator

from coopsim.engine.evolution.fitness import keep_latest
from coopsim.engine.evolution.selection import forget_rankings
from coopsim.engine.evolution.turns import evolution_uses
from coopsim.engine.loop import has_stopped, raise_if_interrupted
from coopsim.engine.meetings.play import meeting_uses
from coopsim.engine.payoff_table.lookup import update_group_payoffs
from coopsim.engine.phases import Phase, Position, declares_phases
from coopsim.engine.plan import Plan
from coopsim.engine.stopping.rules import stop_if_type_was_lost
from coopsim.engine.variables import INT, RunVariables, scratch
from coopsim.engine.views import RunView, active_run, as_batch, run_at
from coopsim.native.jit import call, call_with, helper


class Replays(RunVariables, when=lambda plan: plan.replays):
    replay_start = scratch(INT)
    replay_stop = scratch(INT)
    """The part of `compared` whose matches are being replayed."""


def look_up_events(address: int) -> None:
    batch = as_batch(address)
    for place in range(batch.active_count):
        run = active_run(batch, place)
        forget_rankings(batch)
        update_group_payoffs(run)
        if batch.relinks:
            for agent in range(run.size):
                run.outdated[agent] = 1
        run.turn = -1
        while run.turn + 1 < run.size and not has_stopped(run):
            call_with(batch.take_turns, run.address, run.turn + 1, run.size)
            stop_if_type_was_lost(run)


@helper
def _take_turn(run: RunView, event: int, is_rehearsal: bool) -> None:
    if not has_stopped(run):
        run.is_rehearsing = is_rehearsal
        forget_rankings(run.batch)
        call_with(run.batch.take_turns, run.address, event, event + 1)


@helper
def _replay(address: int) -> None:
    """Where agents meet strangers, the compared agents play one after another.

    If they played at once, each would also be credited with the matches in which another had drawn it.
    """
    batch = as_batch(address)
    while True:
        playing = 0
        for place in range(batch.active_count):
            run = active_run(batch, place)
            apart = (batch.is_pool or run.mixing > 0) and run.compared_count < run.size
            run.replay_start = run.replay_stop
            run.replay_stop = min(run.replay_start + (1 if apart else run.size), run.compared_count)
            for index in range(run.replay_start, run.replay_stop):
                for column in range(batch.tally_size):
                    run.tallies[run.compared[index], column] = 0.0
                playing += 1
        if playing == 0:
            return
        call(batch.replay_meetings, address)
        for place in range(batch.active_count):
            run = active_run(batch, place)
            for index in range(run.replay_start, run.replay_stop):
                keep_latest(run, run.compared[index])


def replay_events(address: int) -> None:
    """All runs go through each event together, so that their matches fill the lanes."""
    batch = as_batch(address)
    for event in range(run_at(batch, 0).size):
        raise_if_interrupted(batch)
        for place in range(batch.active_count):
            _take_turn(active_run(batch, place), event, True)
        _replay(address)
        for place in range(batch.active_count):
            run = active_run(batch, place)
            for index in range(run.compared_count):
                run.is_compared[run.compared[index]] = 0
            run.compared_count = run.replay_stop = 0
            _take_turn(run, event, False)
        call_with(batch.make_children, address, 0, batch.active_count)
        for place in range(batch.active_count):
            stop_if_type_was_lost(active_run(batch, place))


@declares_phases
def _phases(plan: Plan) -> Iterator[Phase]:
    if plan.is_asynchronous:
        (reads, writes), playing = evolution_uses(plan), meeting_uses(plan)
        if plan.replays:
            reads |= playing.reads
        writes |= playing.writes | ({"stopped_at"} if plan.stop else set())
        function, facts = (replay_events, ()) if plan.replays else (look_up_events, plan.facts)
        yield Phase(function.__name__, Position.EVENTS, function, reads, writes, "later", facts)
