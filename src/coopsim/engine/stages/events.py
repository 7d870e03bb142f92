"""Evolution one event at a time. A generation is as many events as there are agents."""

from coopsim.engine.stages.dispatch import heed_stop, run_address, run_of
from coopsim.engine.stages.lottery import forget_rankings
from coopsim.engine.stages.scores import keep_fitness, price_groups
from coopsim.engine.stages.structures import Run, as_shared
from coopsim.native.jit import call, helper, inline


@helper
def keep_latest(run: Run, agent: int) -> None:
    for place in range(agent * run.shared.tally_size, (agent + 1) * run.shared.tally_size):
        run.latest[place] = run.tallies[place]
    keep_fitness(run, agent)


@inline
def _note_fixation(run: Run) -> None:
    if run.shared.until_fixation and run.settled_after < 0 and run.counts[run.types[0]] == run.size:
        run.settled_after = run.shared.generation - 1 + (run.turn + 1) / run.size


def look_up_events(address: int, start: int, stop: int) -> None:
    shared = as_shared(address)
    for index in range(start, stop):
        run = run_of(shared, index)
        if run.settled_after < 0:
            forget_rankings(run)
            price_groups(run)
            if shared.relink:
                for agent in range(run.size):
                    run.outdated[agent] = 1
            call(shared.take_turns, run_address(shared, index), 0, run.size)
            _note_fixation(run)


@helper
def _take_turn(run: Run, event: int, rehearsing: int) -> None:
    if run.settled_after < 0:
        run.rehearsing = rehearsing
        forget_rankings(run)
        call(run.shared.take_turns, run_address(run.shared, run.index), event, event + 1)


@helper
def _replay(address: int, start: int, stop: int) -> None:
    """Among strangers, the compared play one after another: together they would meet each other too often."""
    shared = as_shared(address)
    while True:
        playing = 0
        for index in range(start, stop):
            run = run_of(shared, index)
            apart = (shared.is_pool or run.mixing > 0) and run.compared_count < run.size
            run.replay_start = run.replay_stop
            run.replay_stop = min(run.replay_start + (1 if apart else run.size), run.compared_count)
            for place in range(run.replay_start, run.replay_stop):
                for column in range(shared.tally_size):
                    run.tallies[run.compared[place] * shared.tally_size + column] = 0.0
                playing += 1
        if playing == 0:
            return
        call(shared.meet, address, 1, 0)
        for index in range(start, stop):
            run = run_of(shared, index)
            for place in range(run.replay_start, run.replay_stop):
                keep_latest(run, run.compared[place])


def replay_events(address: int, start: int, stop: int) -> None:
    """A turn is rehearsed to see whose fitness it asks for; their matches are replayed; then it is taken.

    All runs go through each event together, so that their matches fill the lanes.
    """
    shared = as_shared(address)
    for event in range(shared.size):
        heed_stop(shared)
        for index in range(start, stop):
            _take_turn(run_of(shared, index), event, 1)
        _replay(address, start, stop)
        for index in range(start, stop):
            run = run_of(shared, index)
            for place in range(run.compared_count):
                run.is_compared[run.compared[place]] = 0
            run.compared_count = run.replay_stop = 0
            _take_turn(run, event, 0)
        call(shared.beget, address, start, stop)
        for index in range(start, stop):
            _note_fixation(run_of(shared, index))
