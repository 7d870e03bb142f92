"""The phase in which a generation's deaths and births happen all at once."""

import math
from collections.abc import Iterator
from typing import Any

from coopsim.engine.agents.types import set_type
from coopsim.engine.evolution.fitness import as_fitness, as_rank
from coopsim.engine.evolution.selection import forget_rankings
from coopsim.engine.evolution.turns import evolution_uses
from coopsim.engine.loop import stream_key
from coopsim.engine.match.tallies import EARNED, MATCHES
from coopsim.engine.networks.adjacency import takes_part
from coopsim.engine.phases import Phase, Position, declares_phases
from coopsim.engine.plan import Plan
from coopsim.engine.variables import (
    INT,
    REAL,
    WORD,
    BatchVariables,
    RunVariables,
    per_agent,
    scratch,
    setting,
)
from coopsim.engine.views import RunView, active_run, as_batch
from coopsim.native.jit import call_with, helper
from coopsim.native.streams import DEATHS, uniform

LAST_TO_DIE = 1e300


def _is_synchronous(plan: Plan) -> bool:
    return plan.turn is not None and not plan.is_asynchronous


class Deaths(RunVariables, when=_is_synchronous):
    deaths = setting(INT, lambda cell, plan: cell.evolution.deaths(plan.size) or plan.size)


class Synchronous(BatchVariables, when=_is_synchronous):
    turn_takers = scratch(WORD, per_agent)
    death_times = scratch(REAL, per_agent)
    reordered_times = scratch(REAL, per_agent)
    next_types = scratch(WORD, per_agent, when=lambda plan: plan.uses_payoff_table)
    """With a payoff table a child is just its type, which waits here until all have had their turns."""
    ranks = scratch(INT, per_agent, when=lambda plan: plan.uses_payoff_table)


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
def _draw_deaths(run: RunView, count: int, highest: float) -> None:
    """Keep in `turn_takers` those whose exponential clocks, at rate (highest - own fitness), ring first."""
    batch, dead = run.batch, 0
    run.stream[0] = stream_key(run, DEATHS)
    for index in range(count):
        rate, chance = highest - run.fitnesses[batch.turn_takers[index]], uniform(run.stream)
        time = min(-math.log(1 - chance) / rate, LAST_TO_DIE) if rate > 0 else LAST_TO_DIE * (1 + chance)
        batch.death_times[index] = batch.reordered_times[index] = time
    deadline = _nth_smallest(batch.reordered_times, count, run.deaths - 1)
    for index in range(count):
        batch.turn_takers[dead] = batch.turn_takers[index]
        dead += batch.death_times[index] <= deadline


@helper
def _list_turn_takers(run: RunView) -> int:
    batch, count, highest = run.batch, 0, -math.inf
    for agent in range(run.size):
        fitness = as_fitness(run, run.latest_tallies[agent, EARNED], run.latest_tallies[agent, MATCHES])
        run.fitnesses[agent] = fitness
        if batch.uses_payoff_table:
            batch.ranks[agent], batch.next_types[agent] = as_rank(fitness, run.types[agent]), run.types[agent]
        if takes_part(run, agent):
            batch.turn_takers[count], highest = agent, fitness if fitness > highest else highest
            count += 1
    if run.deaths >= count:
        return count
    _draw_deaths(run, count, highest)
    return run.deaths


def evolve(address: int) -> None:
    batch = as_batch(address)
    for place in range(batch.active_count):
        run = active_run(batch, place)
        forget_rankings(batch)
        call_with(batch.take_turns, run.address, 0, _list_turn_takers(run))
        if batch.uses_payoff_table:
            for agent in range(run.size):
                set_type(run, agent, batch.next_types[agent])
        else:
            call_with(batch.make_children, address, place, place + 1)


@declares_phases
def _phases(plan: Plan) -> Iterator[Phase]:
    if _is_synchronous(plan):
        yield Phase("evolve", Position.EVOLVE, evolve, *evolution_uses(plan), "later")
