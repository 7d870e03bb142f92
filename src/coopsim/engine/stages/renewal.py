"""An agent's fitness as an update rule asks for it, and its renewal from the payoff table.

Where events read a table, a change of type marks as outdated every agent whose payoff it touches. Expected
payoffs are renewed as soon as they are asked for. Sampled ones are renewed where their matches would have
been replayed, between a turn's rehearsal and the turn, so that the table changes no result.
"""

import math

from coopsim.engine.stages.births import set_type
from coopsim.engine.stages.graph import takes_part
from coopsim.engine.stages.scores import (
    as_fitness,
    keep_fitness,
    look_up_earnings,
    look_up_plays,
    note_paid,
    pool_mean,
    price_group,
    price_groups,
)
from coopsim.engine.stages.structures import EARNED, Run
from coopsim.native.jit import helper, inline


@inline
def is_looked_up(run: Run) -> bool:
    return run.shared.is_tabled & run.shared.is_asynchronous


@inline
def has_lottery(run: Run) -> bool:
    return not math.isnan(run.lottery_strength)


@inline
def type_fitness(run: Run, kind: int) -> float:
    """In a pool with expected payoffs."""
    return as_fitness(run, pool_mean(run, kind, EARNED), 1.0)


@inline
def fitness_of(run: Run, agent: int) -> float:
    shared = run.shared
    if is_looked_up(run) and shared.is_pool:
        return type_fitness(run, run.types[agent])
    if shared.is_asynchronous and (not shared.is_tabled or run.outdated[agent]):
        if shared.is_expected:
            renew(run, agent)
        elif run.rehearsing and not run.is_compared[agent] and takes_part(run, agent):
            run.is_compared[agent], run.compared[run.compared_count] = 1, agent
            run.compared_count += 1
    return run.fitnesses[agent]


@helper
def renew(run: Run, agent: int) -> None:
    look_up_earnings(run, agent)
    keep_fitness(run, agent)
    run.outdated[agent] = 0
    if not run.shared.is_expected:  # or else everyone's tally is filled before the measures
        look_up_plays(run, agent)
        if run.shared.relink:
            _note_paid_around(run, agent)
    if has_lottery(run) and takes_part(run, agent):
        _reweigh(run, agent)


@helper
def _note_paid_around(run: Run, agent: int) -> None:
    """Everyone in the agent's matches learns what they paid."""
    for slot in range(run.starts[agent], run.starts[agent + 1]):
        note_paid(run, run.own_sides[slot] ^ 1)
        if run.shared.is_grouped:
            center = run.neighbors[slot]
            for far in range(run.starts[center], run.starts[center + 1]):
                note_paid(run, run.own_sides[far] ^ 1)
        else:
            note_paid(run, run.own_sides[slot])


@inline
def _reweigh(run: Run, agent: int) -> None:
    tree, node = run.lottery, run.lottery_leaves + agent
    tree[node] = math.exp(run.lottery_strength * (run.fitnesses[agent] - run.lottery_top))
    while node > 1:
        node >>= 1
        tree[node] = tree[2 * node] + tree[2 * node + 1]


@inline
def _outdate(run: Run, agent: int) -> None:
    if has_lottery(run) and not run.outdated[agent]:
        if run.newly_outdated_count == run.size:
            run.lottery_strength = math.nan
        else:
            run.newly_outdated[run.newly_outdated_count] = agent
            run.newly_outdated_count += 1
    run.outdated[agent] = 1


@inline
def _outdate_around(run: Run, center: int) -> None:
    _outdate(run, center)
    for slot in range(run.starts[center], run.starts[center + 1]):
        _outdate(run, run.neighbors[slot])


@helper
def change_type(run: Run, agent: int, kind: int) -> None:
    set_type(run, agent, kind)
    if run.shared.is_pool:
        price_groups(run)
    elif run.shared.is_grouped:
        price_group(run, agent)
        _outdate_around(run, agent)
        for slot in range(run.starts[agent], run.starts[agent + 1]):
            price_group(run, run.neighbors[slot])
            _outdate_around(run, run.neighbors[slot])
    else:
        _outdate_around(run, agent)
