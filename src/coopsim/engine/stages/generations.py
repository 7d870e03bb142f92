"""The loop over generations.

Each pass starts with what followed the last one's measures, so that a batch rests, and is saved, just as
it was measured.
"""

from numba import uint64

from coopsim.engine.stages.dispatch import for_agents, heed_fault, heed_stop, run_of
from coopsim.engine.stages.events import keep_latest
from coopsim.engine.stages.measures import measure, record
from coopsim.engine.stages.structures import MOVES_KEY, MOVES_TWEAK, Run, as_shared
from coopsim.native import streams
from coopsim.native.jit import call, compiled, helper, inline
from coopsim.native.streams import BIRTHS, MEETINGS, MOVES, TURNS


@compiled
def run_stage(code: int, address: int, start: int, stop: int) -> None:
    call(code, address, start, stop)


@inline
def _open_streams(run: Run) -> None:
    shared, generation = run.shared, run.shared.generation
    run.meeting_stream[0] = streams.address(run.seed, run.replicate, MEETINGS, generation)
    run.turns_key = streams.address(run.seed, run.replicate, TURNS, generation)
    run.births_key = streams.address(run.seed, run.replicate, BIRTHS, generation)
    moves, settings = (
        streams.address(run.seed, run.replicate, MOVES, generation),
        run.index * shared.settings_words,
    )
    shared.settings[settings + MOVES_KEY], shared.settings[settings + MOVES_TWEAK] = (
        moves,
        moves >> uint64(32),
    )
    run.seats_dealt = 0


@helper
def _play_everyone(address: int) -> None:
    shared = as_shared(address)
    for place in range(shared.run_count * shared.size * shared.tally_size):
        shared.tallies[place] = 0.0
    call(shared.meet, address, 0, 0)
    for index in range(shared.run_count if shared.is_asynchronous else 0):
        for agent in range(shared.size):
            keep_latest(run_of(shared, index), agent)


def review(address: int, start: int, stop: int) -> None:
    """End the generation for these agents, and have them note what the measures need."""
    shared = as_shared(address)
    for agent in range(start, stop):
        shared.unsorted[agent - start] = agent
    for_agents(address, shared.review_kernels, stop - start)
    for agent in range(start, stop):
        heed_fault(shared, agent)


@helper
def _live(address: int) -> None:
    shared = as_shared(address)
    runs, is_later = shared.run_count, shared.generation > 0
    if is_later and shared.evolve and not shared.is_asynchronous:
        call(shared.evolve, address, 0, runs)
    if is_later and shared.relink:
        call(shared.relink, address, 0, runs)
    if is_later and shared.is_asynchronous:
        call(shared.evolve, address, 0, runs)
    elif not shared.is_tabled:
        _play_everyone(address)
    if not shared.is_tabled:
        call(shared.review, address, 0, runs * shared.size)
    elif not (is_later and shared.is_asynchronous) or (
        shared.is_expected and (shared.relink or not shared.until_fixation)
    ):
        call(shared.score, address, 0, runs)


def advance(address: int, _: int, stop: int) -> None:
    """Run up to generation `stop`."""
    shared, recorded = as_shared(address), 0
    while shared.generation < stop:
        heed_stop(shared)
        unsettled = 0
        for index in range(shared.run_count):
            if run_of(shared, index).settled_after < 0:
                _open_streams(run_of(shared, index))
                unsettled += 1
        if unsettled == 0:
            shared.generation = shared.generations
            return
        _live(address)
        is_due = shared.generation % shared.record_every == 0 or shared.generation == shared.generations - 1
        for index in range(0 if shared.until_fixation else shared.run_count):
            run = run_of(shared, index)
            if is_due or shared.generation >= run.burn_in:
                measure(run)
                record(run, recorded if is_due else -1)
        recorded += is_due
        shared.generation += 1
