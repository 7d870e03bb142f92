"""Evolution in which a generation's deaths and births happen all at once."""

import math
from typing import Any

from coopsim.engine.stages.births import set_type
from coopsim.engine.stages.dispatch import run_address, run_of
from coopsim.engine.stages.graph import takes_part
from coopsim.engine.stages.lottery import forget_rankings
from coopsim.engine.stages.scores import as_fitness, as_rank
from coopsim.engine.stages.structures import EARNED, MATCHES, Run, as_shared
from coopsim.native import streams
from coopsim.native.jit import call, helper
from coopsim.native.streams import DEATHS, uniform

LAST_TO_DIE = 1e300


@helper
def _nth_smallest(numbers: Any, count: int, rank: int) -> float:
    """Quickselect, which reorders the numbers. Its partition has no branch to mispredict."""
    low, high = 0, count - 1
    while True:
        pivot, below = numbers[high], low
        for index in range(low, high):
            number = numbers[index]
            numbers[index], numbers[below] = numbers[below], number
            below += number < pivot
        numbers[high], numbers[below] = numbers[below], pivot
        if below == rank:
            return pivot
        low, high = (below + 1, high) if below < rank else (low, below - 1)


@helper
def _draw_deaths(run: Run, count: int, highest: float) -> None:
    """Narrow `picked` to the dead: those whose exponential clocks, at rate (highest - own), ring first."""
    shared, dead = run.shared, 0
    times = shared.numbers
    run.stream[0] = streams.address(run.seed, run.replicate, DEATHS, shared.generation)
    for index in range(count):
        rate, chance = highest - run.fitnesses[shared.picked[index]], uniform(run.stream)
        time = min(-math.log(1 - chance) / rate, LAST_TO_DIE) if rate > 0 else LAST_TO_DIE * (1 + chance)
        times[index] = times[count + index] = time
    deadline = _nth_smallest(times, count, run.deaths - 1)
    for index in range(count):
        shared.picked[dead] = shared.picked[index]
        dead += times[count + index] <= deadline


@helper
def _pick_turns(run: Run) -> int:
    shared, count, highest = run.shared, 0, -math.inf
    for agent in range(run.size):
        tally = agent * shared.tally_size
        fitness = run.fitnesses[agent] = as_fitness(
            run, run.latest[tally + EARNED], run.latest[tally + MATCHES]
        )
        if shared.is_tabled:
            run.ranks[agent] = as_rank(fitness, run.types[agent])
        if takes_part(run, agent):
            shared.picked[count], highest = agent, fitness if fitness > highest else highest
            count += 1
    if run.deaths >= count:
        return count
    _draw_deaths(run, count, highest)
    return run.deaths


def evolve(address: int, start: int, stop: int) -> None:
    shared = as_shared(address)
    for index in range(start, stop):
        run = run_of(shared, index)
        if run.settled_after >= 0:
            continue
        forget_rankings(run)
        # With a payoff table a child is just its type, kept among the spares until all have had a turn.
        for agent in range(run.size if shared.is_tabled else 0):
            shared.types[shared.spare + agent] = run.types[agent]
        call(shared.take_turns, run_address(shared, index), 0, _pick_turns(run))
        if shared.is_tabled:
            for agent in range(run.size):
                set_type(run, agent, shared.types[shared.spare + agent])
        else:
            call(shared.beget, address, index, index + 1)
        if shared.until_fixation and run.counts[run.types[0]] == run.size:
            run.settled_after = shared.generation
