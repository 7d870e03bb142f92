"""Fill agents' tallies from the payoff table."""

from collections.abc import Iterator

from coopsim.engine.evolution.fitness import keep_fitness
from coopsim.engine.match.tallies import EARNED, MATCHES, PLAYS
from coopsim.engine.measuring.series import is_measured
from coopsim.engine.meetings.play import generations_of_full_play, meeting_uses, plays_in_full
from coopsim.engine.networks.adjacency import weight
from coopsim.engine.payoff_table.expected import constant_action
from coopsim.engine.phases import Phase, Position, declares_phases
from coopsim.engine.plan import Plan
from coopsim.engine.variables import (
    FLAG,
    INT,
    REAL,
    WORD,
    BatchVariables,
    RunVariables,
    per_type,
    scratch,
    setting,
)
from coopsim.engine.views import RunView, active_run, as_batch, helper_if
from coopsim.experiment import Experiment
from coopsim.native.jit import call_with, helper, inline


def _constant_actions(cell: Experiment, plan: Plan) -> list[int]:
    types = zip(cell.agents.values(), plan.programs, strict=True)
    return [constant_action(agent, program, cell) or 0 for agent, program in types]


class PayoffTable(RunVariables, when=lambda plan: plan.uses_payoff_table):
    payoff_table = setting(
        REAL, length=lambda setup: per_type(setup) ** 2, width="tally_size", is_attached=True
    )
    """The tally of one match, by own type and the other's or, in a pool's groups, by own type and company."""


class GroupsInPools(
    RunVariables, when=lambda plan: plan.uses_payoff_table and plan.is_grouped and plan.is_pool
):
    company_count = setting(INT)
    companies = setting(WORD, length=per_type, width="type_count", is_attached=True)
    """Every company that a member of a group can have, as a number of agents of each type."""
    type_tallies = scratch(REAL, per_type, width="tally_size")
    """What each type expects as the population now stands."""


class GroupsOnNetworks(
    RunVariables, when=lambda plan: plan.uses_payoff_table and plan.is_grouped and not plan.is_pool
):
    constant_actions = setting(WORD, _constant_actions, length=per_type, is_attached=True)
    group_payoffs = scratch(REAL, lambda setup: 2 * setup.plan.size)
    """What a match of the group around each node pays for each action."""


@helper_if("is_grouped")
def update_group(run: RunView, center: int) -> None:
    start, stop = run.neighbor_starts[center], run.neighbor_starts[center + 1]
    if start == stop:
        return
    size, defectors = 1 + stop - start, run.constant_actions[run.types[center]]
    for slot in range(start, stop):
        defectors += run.constant_actions[run.types[run.neighbors[slot]]]
    call_with(run.batch.pay_group, run.address, size - defectors, size)
    for action in range(2):
        run.group_payoffs[2 * center + action] = run.payoff_by_action[action] * run.batch.rounds


@helper_if("is_pool")
def _update_type_tallies(run: RunView) -> None:
    """Weigh each company that a member may have by its chance among the other agents."""
    types, size = run.batch.type_count, run.batch.tally_size
    for own in range(types):
        for column in range(size):
            run.type_tallies[own, column] = 0.0
        for company in range(run.company_count if run.counts[own] else 0):
            chance, drawn = 1.0, 0
            for other in range(types):
                for taken in range(run.companies[company, other]):
                    drawn += 1
                    left = run.counts[other] - (other == own) - taken
                    chance *= left * drawn / ((run.size - drawn) * (taken + 1))
            for column in range(size):
                run.type_tallies[own, column] += (
                    chance * run.payoff_table[own * run.company_count + company, column]
                )


@helper_if("is_grouped")
def update_group_payoffs(run: RunView) -> None:
    if run.batch.is_grouped and run.batch.is_pool:
        _update_type_tallies(run)
    elif run.batch.is_grouped:
        for center in range(run.size):
            update_group(run, center)


@inline
def pool_mean(run: RunView, own: int, column: int) -> float:
    """One column of a type's tally for a match, averaged over all other agents."""
    types = run.batch.type_count
    if run.batch.is_grouped:
        return run.type_tallies[own, column]
    total = 0.0
    for other in range(types):
        total += (run.counts[other] - (other == own)) * run.payoff_table[own * types + other, column]
    return total / (run.size - 1)


@inline
def _network_sum(run: RunView, agent: int, column: int) -> float:
    """One column of the table, summed over an agent's matches on a network."""
    own, total = run.types[agent], 0.0
    start, stop, first = (
        run.neighbor_starts[agent],
        run.neighbor_starts[agent + 1],
        own * run.batch.type_count,
    )
    for slot in range(start, stop):
        outcome = run.payoff_table[first + run.types[run.neighbors[slot]], column]
        total += weight(run, slot) * outcome if column < PLAYS else outcome
    if run.batch.self_play and stop > start:
        total += run.payoff_table[first + own, column]
    return total


@inline
def _match_count(run: RunView, agent: int) -> int:
    neighbors = run.neighbor_starts[agent + 1] - run.neighbor_starts[agent]
    return neighbors + (neighbors > 0 and (run.batch.self_play or run.batch.is_grouped))


@inline
def look_up_earnings(run: RunView, agent: int) -> None:
    """Fill EARNED and MATCHES of an agent's tally on a network."""
    batch = run.batch
    if batch.is_grouped:
        action = run.constant_actions[run.types[agent]]
        earned = run.group_payoffs[2 * agent + action]  # It is zero for an isolated node.
        for slot in range(run.neighbor_starts[agent], run.neighbor_starts[agent + 1]):
            earned += run.group_payoffs[2 * run.neighbors[slot] + action]
    else:
        earned = _network_sum(run, agent, EARNED)
    counts_weights = batch.is_weighted and not batch.is_grouped
    matches = _network_sum(run, agent, MATCHES) if counts_weights else float(_match_count(run, agent))
    run.tallies[agent, EARNED], run.tallies[agent, MATCHES] = earned, matches


@inline
def look_up_plays(run: RunView, agent: int) -> None:
    """Fill the rest of an agent's tally on a network."""
    batch, left = run.batch, _match_count(run, agent) * run.expected_rounds
    for action in range(batch.actions - 1):
        if batch.is_grouped:
            count = left * (run.constant_actions[run.types[agent]] == action)
        else:
            count = _network_sum(run, agent, PLAYS + action)
        run.tallies[agent, PLAYS + action] = count
        left -= count
    run.tallies[agent, PLAYS + batch.actions - 1] = left if left > 0 else 0.0


@helper
def look_up_edge_payoff(run: RunView, end: int) -> None:
    """Note what the node at this end of an edge earns from the one at the other."""
    own, partner = run.types[run.edge_ends[end]], run.edge_ends[end ^ 1]
    if run.batch.is_grouped:
        run.edge_payoffs[end] = run.group_payoffs[2 * partner + run.constant_actions[own]]
    else:
        run.edge_payoffs[end] = run.payoff_table[own * run.batch.type_count + run.types[partner], EARNED]


def look_up_payoffs(address: int) -> None:
    batch = as_batch(address)
    for place in range(batch.active_count):
        run = active_run(batch, place)
        if not plays_in_full(run) or (batch.is_only_for_measures and not is_measured(run)):
            continue
        update_group_payoffs(run)
        for agent in range(run.size):
            if batch.is_pool:
                for column in range(batch.tally_size):
                    run.tallies[agent, column] = pool_mean(run, run.types[agent], column)
                run.tallies[agent, MATCHES] = 1.0
            else:
                look_up_earnings(run, agent)
                look_up_plays(run, agent)
            if batch.is_asynchronous and not batch.is_expected:
                keep_fitness(run, agent)
        if batch.relinks:
            for end in range(2 * run.edge_count):
                look_up_edge_payoff(run, end)


def _is_only_for_measures(plan: Plan) -> bool:
    """An event looks up each expected payoff that it needs."""
    return plan.is_asynchronous and plan.is_expected and not plan.relinks


class LookupMode(BatchVariables):
    is_only_for_measures = setting(FLAG, lambda setup: _is_only_for_measures(setup.plan))


@declares_phases
def _phases(plan: Plan) -> Iterator[Phase]:
    if not plan.uses_payoff_table or (_is_only_for_measures(plan) and not plan.observes_play):
        return
    uses = meeting_uses(plan)
    reads = {"types", "counts"} | (uses.reads & {"edge_ends"})
    position = Position.MEASURE - 1 if _is_only_for_measures(plan) else Position.PLAY
    generations = generations_of_full_play(plan)
    yield Phase("look_up_payoffs", position, look_up_payoffs, reads, uses.writes, generations, plan.facts)
