"""What the standing moves of a run pay each agent, and what it sees of them."""

from coopsim.engine.kernels.dispatch import MOST_LANES
from coopsim.engine.loop import from_plan
from coopsim.engine.match.tallies import EARNED, MATCHES, PLAYS
from coopsim.engine.networks.adjacency import degree, weight
from coopsim.engine.networks.groups import group_count, joined_group, member, member_count, paying_group_count
from coopsim.engine.setup import Setup
from coopsim.engine.variables import (
    FLAG,
    REAL,
    SINGLE,
    WORD,
    BatchVariables,
    RunVariables,
    per_agent,
    scratch,
    setting,
)
from coopsim.engine.views import RunView, helper_if
from coopsim.native.jit import call, helper, inline


def _per_lane(setup: Setup) -> int:
    return setup.plan.size + MOST_LANES


class Standing(BatchVariables, when=lambda plan: plan.one_for_all):
    """For the run that is being played."""

    reads_other_moves = setting(FLAG, from_plan("reads_other_moves"))
    standing_moves = scratch(WORD, _per_lane)
    commonest_moves = scratch(WORD, _per_lane)
    cooperating_neighbors = scratch(WORD, _per_lane)
    neighbor_counts = scratch(WORD, _per_lane)
    rewards = scratch(SINGLE, _per_lane)
    own_rewards = scratch(REAL, per_agent)
    """Before any sharing."""
    standing_payoffs = scratch(
        REAL, lambda setup: setup.plan.actions * group_count(setup), when=lambda plan: plan.is_grouped
    )
    """What each group pays for each action."""


class Rewarding(RunVariables, when=lambda plan: plan.one_for_all):
    rewards_mean = setting(FLAG, lambda cell, plan: cell.match.reward == "mean")
    sharing = setting(REAL, lambda cell, plan: cell.match.sharing or 0.0)


@helper_if("is_grouped")
def price_group(run: RunView, group: int) -> None:
    batch, size = run.batch, member_count(run, group)
    if size == 1:
        return
    for action in range(batch.actions):
        batch.action_counts[action] = 0
    for index in range(size):
        batch.action_counts[batch.standing_moves[member(run, group, index)]] += 1
    call(batch.pay_group, run.address)
    for action in range(batch.actions):
        batch.standing_payoffs[batch.actions * group + action] = batch.payoff_by_action[action]


@inline
def _playing(run: RunView, agent: int, action: int) -> int:
    """How many of its neighbours stand by an action other than the first."""
    batch, start, count = run.batch, run.neighbor_starts[agent], 0
    for index in range(degree(run, agent)):
        move = batch.standing_moves[run.neighbors[start + index]]
        count += move if batch.actions == 2 else move == action
    return count


@inline
def earnings(run: RunView, agent: int) -> tuple[float, float]:
    """What its edges or groups pay together, and their number. Both count an edge by its weight."""
    batch, earned, matches = run.batch, 0.0, 0.0
    own, start = batch.standing_moves[agent], run.neighbor_starts[agent]
    if batch.is_grouped:
        for index in range(paying_group_count(run, agent)):
            earned += batch.standing_payoffs[batch.actions * joined_group(run, agent, index) + own]
        return earned, float(paying_group_count(run, agent))
    row = batch.actions * own
    if batch.is_weighted:
        for slot in range(start, start + degree(run, agent)):
            earned += weight(run, slot) * run.double_payoffs[row + batch.standing_moves[run.neighbors[slot]]]
            matches += weight(run, slot)
    else:
        left, matches = degree(run, agent), float(degree(run, agent))
        for action in range(1, batch.actions):
            count = _playing(run, agent, action)
            earned, left = earned + count * run.double_payoffs[row + action], left - count
        earned += left * run.double_payoffs[row]
    if batch.self_play:
        earned, matches = earned + run.double_payoffs[row + own], matches + 1
    return earned, matches


@inline
def note_reward(run: RunView, agent: int, earned: float, matches: float) -> None:
    reward = earned / matches if run.rewards_mean else earned
    run.batch.rewards[agent] = reward
    if run.sharing > 0:
        run.batch.own_rewards[agent] = reward


@inline
def share_reward(run: RunView, agent: int) -> None:
    own_rewards, start, theirs = run.batch.own_rewards, run.neighbor_starts[agent], 0.0
    for index in range(degree(run, agent)):
        theirs += own_rewards[run.neighbors[start + index]]
    run.batch.rewards[agent] = (1 - run.sharing) * own_rewards[agent] + run.sharing * theirs / degree(
        run, agent
    )


@inline
def score(run: RunView, agent: int, earned: float, matches: float) -> None:
    """A generation is one match with each edge or group."""
    run.tallies[agent, EARNED] += earned
    run.tallies[agent, MATCHES] = matches
    run.tallies[agent, PLAYS + run.batch.standing_moves[agent]] += 1


@inline
def look_around(run: RunView, agent: int) -> None:
    batch, left, commonest, most, cooperating = run.batch, degree(run, agent), 0, 0, 0
    for action in range(batch.actions - 1, -1, -1):
        count = _playing(run, agent, action) if action else left
        left -= count
        commonest, most = action if count >= most else commonest, max(most, count)
        cooperating = count if action == batch.cooperates else cooperating
    if batch.reads_other_moves:
        batch.commonest_moves[agent] = commonest
    if batch.counts_others:
        batch.cooperating_neighbors[agent] = cooperating


@helper
def fill_last_lanes(run: RunView) -> None:
    """A part-filled vector repeats the last agent, and those lanes may read on beyond its numbers."""
    batch, last = run.batch, run.size - 1
    for lane in range(run.size, run.size + -run.size % MOST_LANES):
        batch.commonest_moves[lane], batch.rewards[lane] = batch.commonest_moves[last], batch.rewards[last]
        batch.cooperating_neighbors[lane] = batch.cooperating_neighbors[last]
        batch.neighbor_counts[lane] = batch.neighbor_counts[last]
