"""The phase in which a generation's deaths and births happen all at once."""

import math
from collections.abc import Iterator

from coopsim.engine.agents.types import set_type
from coopsim.engine.evolution.deaths import draw_deaths, is_synchronous
from coopsim.engine.evolution.fitness import as_fitness, as_rank
from coopsim.engine.evolution.selection import forget_rankings
from coopsim.engine.evolution.turns import evolution_uses
from coopsim.engine.match.tallies import EARNED, MATCHES
from coopsim.engine.networks.adjacency import takes_part
from coopsim.engine.phases import Phase, Position, declares_phases
from coopsim.engine.plan import Plan
from coopsim.engine.variables import (
    INT,
    WORD,
    BatchVariables,
    per_agent,
    scratch,
)
from coopsim.engine.views import RunView, active_run, as_batch
from coopsim.native.jit import call_with, helper


class Synchronous(BatchVariables, when=is_synchronous):
    turn_takers = scratch(WORD, per_agent)
    next_types = scratch(WORD, per_agent, when=lambda plan: plan.uses_payoff_table)
    """With a payoff table a child is just its type, which waits here until all have had their turns."""
    ranks = scratch(INT, per_agent, when=lambda plan: plan.uses_payoff_table)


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
    draw_deaths(run, batch.turn_takers, count, highest)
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
    if is_synchronous(plan):
        yield Phase("evolve", Position.EVOLVE, evolve, *evolution_uses(plan), "later")
