"""An agent's fitness as an update rule asks for it, and its renewal from the payoff table.

Where events read a table, a change of type marks as outdated every agent whose payoff it touches. Expected
payoffs are renewed as soon as they are asked for. Sampled ones are renewed where their matches would have
been replayed, between a turn's rehearsal and the turn, so that the table changes no result.
"""

import math

from coopsim.engine.agents.types import set_type
from coopsim.engine.evolution.fitness import as_fitness, keep_fitness
from coopsim.engine.match.tallies import EARNED
from coopsim.engine.networks.adjacency import takes_part
from coopsim.engine.payoff_table.lookup import (
    look_up_earnings,
    look_up_edge_payoff,
    look_up_plays,
    pool_mean,
    update_group,
    update_group_payoffs,
)
from coopsim.engine.views import BatchView, RunView, helper_if
from coopsim.native.jit import helper, inline


@inline
def looks_up_events(run: RunView) -> bool:
    return run.batch.uses_payoff_table & run.batch.is_asynchronous


@inline
def has_weight_tree(batch: BatchView) -> bool:
    return not math.isnan(batch.tree_strength)


@helper_if("uses_payoff_table", "is_pool", is_inline=True)
def type_fitness(run: RunView, agent_type: int) -> float:
    """In a pool with expected payoffs."""
    return as_fitness(run, pool_mean(run, agent_type, EARNED), 1.0)


@inline
def fitness_of(run: RunView, agent: int) -> float:
    batch = run.batch
    if looks_up_events(run) and batch.is_pool:
        return type_fitness(run, run.types[agent])
    if batch.is_asynchronous and (not batch.uses_payoff_table or run.outdated[agent]):
        if batch.is_expected:
            renew(run, agent)
        elif run.is_rehearsing and not run.is_compared[agent] and takes_part(run, agent):
            run.is_compared[agent], run.compared[run.compared_count] = 1, agent
            run.compared_count += 1
    return run.fitnesses[agent]


@helper_if("uses_payoff_table", "is_asynchronous", unless="is_pool")
def renew(run: RunView, agent: int) -> None:
    look_up_earnings(run, agent)
    keep_fitness(run, agent)
    run.outdated[agent] = 0
    if not run.batch.is_expected:  # Expected tallies are all filled before the measures.
        look_up_plays(run, agent)
        if run.batch.relinks:
            _renew_edge_payoffs(run, agent)
    if has_weight_tree(run.batch) and takes_part(run, agent):
        _reweigh(run, agent)


@helper
def _renew_edge_payoffs(run: RunView, agent: int) -> None:
    """Everyone in the agent's matches learns what they paid."""
    for slot in range(run.neighbor_starts[agent], run.neighbor_starts[agent + 1]):
        look_up_edge_payoff(run, run.own_ends[slot] ^ 1)
        if run.batch.is_grouped:
            center = run.neighbors[slot]
            for far in range(run.neighbor_starts[center], run.neighbor_starts[center + 1]):
                look_up_edge_payoff(run, run.own_ends[far] ^ 1)
        else:
            look_up_edge_payoff(run, run.own_ends[slot])


@inline
def _reweigh(run: RunView, agent: int) -> None:
    batch = run.batch
    tree, node = batch.weight_tree, batch.tree_leaves + agent
    tree[node] = math.exp(batch.tree_strength * (run.fitnesses[agent] - batch.tree_top))
    while node > 1:
        node >>= 1
        tree[node] = tree[2 * node] + tree[2 * node + 1]


@inline
def _outdate(run: RunView, agent: int) -> None:
    batch = run.batch
    if has_weight_tree(batch) and not run.outdated[agent]:
        if batch.outdated_leaf_count == run.size:
            batch.tree_strength = math.nan
        else:
            batch.outdated_leaves[batch.outdated_leaf_count] = agent
            batch.outdated_leaf_count += 1
    run.outdated[agent] = 1


@inline
def _outdate_around(run: RunView, center: int) -> None:
    _outdate(run, center)
    for slot in range(run.neighbor_starts[center], run.neighbor_starts[center + 1]):
        _outdate(run, run.neighbors[slot])


@helper_if("uses_payoff_table", "is_asynchronous")
def change_type(run: RunView, agent: int, new_type: int) -> None:
    set_type(run, agent, new_type)
    if run.batch.is_pool:
        update_group_payoffs(run)
        return
    _outdate_around(run, agent)
    if run.batch.is_grouped:
        update_group(run, agent)
        for slot in range(run.neighbor_starts[agent], run.neighbor_starts[agent + 1]):
            update_group(run, run.neighbors[slot])
            _outdate_around(run, run.neighbors[slot])
