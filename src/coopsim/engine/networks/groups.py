"""A network's groups: one around each node, which has that node's number, or those that a hypergraph lists.

Where only centres are paid, a group's first member is its centre, and an agent's first group is its own.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from coopsim.engine.loop import from_plan
from coopsim.engine.networks.adjacency import degree, neighbor
from coopsim.engine.setup import Setup
from coopsim.engine.variables import FLAG, INT, WORD, BatchVariables, RunVariables, Variable, setting
from coopsim.engine.views import BatchView, RunView
from coopsim.native.jit import inline
from coopsim.populations.base import Groups


class _Lists(NamedTuple):
    hyperedge_starts: np.ndarray
    hyperedge_members: np.ndarray
    membership_starts: np.ndarray
    memberships: np.ndarray


@lru_cache(maxsize=1)
def _lists(groups: Groups, size: int) -> _Lists:
    sizes, members = list(map(len, groups)), np.fromiter(chain.from_iterable(groups), int)
    memberships = np.arange(len(groups)).repeat(sizes)[np.argsort(members, kind="stable")]
    joined = np.bincount(members, minlength=size)
    return _Lists(np.cumsum([0, *sizes]), members, np.cumsum([0, *joined]), memberships)


def _listed(name: str, length: Callable[[Setup], int]) -> Variable:
    return setting(
        WORD,
        lambda cell, plan: getattr(_lists(cell.population.listed_groups, plan.size), name),
        length=length,
        is_attached=True,
    )


def group_count(setup: Setup) -> int:
    return setup.plan.hyperedges or setup.plan.size


class GroupModes(BatchVariables, when=lambda plan: plan.is_grouped and not plan.is_pool):
    is_hypergraph = setting(FLAG, from_plan("is_hypergraph"))
    pays_centers = setting(FLAG, from_plan("pays_centers"))
    group_count = setting(INT, group_count)


class Hyperedges(RunVariables, when=lambda plan: plan.is_hypergraph):
    hyperedge_starts = _listed("hyperedge_starts", from_plan("hyperedges"))
    hyperedge_members = _listed("hyperedge_members", from_plan("hyperedge_seats"))
    membership_starts = _listed("membership_starts", from_plan("size"))
    memberships = _listed("memberships", from_plan("hyperedge_seats"))
    """Each agent's groups, in order."""


@inline
def sums_groups(batch: BatchView) -> bool:
    """Whether an agent is paid by all the groups that it is in."""
    return batch.is_grouped and not batch.pays_centers


@inline
def member_count(run: RunView, group: int) -> int:
    if run.batch.is_hypergraph:
        return run.hyperedge_starts[group + 1] - run.hyperedge_starts[group]
    return 1 + degree(run, group)


@inline
def member(run: RunView, group: int, index: int) -> int:
    if run.batch.is_hypergraph:
        return run.hyperedge_members[run.hyperedge_starts[group] + index]
    return neighbor(run, group, index - 1) if index else group


@inline
def joined_count(run: RunView, agent: int) -> int:
    if run.batch.is_hypergraph:
        return run.membership_starts[agent + 1] - run.membership_starts[agent]
    return 1 + degree(run, agent)


@inline
def joined_group(run: RunView, agent: int, index: int) -> int:
    if run.batch.is_hypergraph:
        return run.memberships[run.membership_starts[agent] + index]
    return neighbor(run, agent, index - 1) if index else agent


@inline
def paid_member_count(run: RunView, group: int) -> int:
    return 1 if run.batch.pays_centers else member_count(run, group)


@inline
def paying_group_count(run: RunView, agent: int) -> int:
    return 1 if run.batch.pays_centers else joined_count(run, agent)
