"""The phase that gives each run the payoffs of its level.

It writes settings, which are not saved. That is sound because it comes before all that reads them in a
generation: births at its start go by the tallies of the last one.
"""

from collections.abc import Iterator
from typing import Any

from coopsim.engine.match.settings import has_pair_kernels
from coopsim.engine.match.tallies import EARNED
from coopsim.engine.phases import Phase, Position, declares_phases
from coopsim.engine.plan import Plan
from coopsim.engine.variables import REAL, RunVariables, per_type, setting
from coopsim.engine.views import active_run, as_batch
from coopsim.experiment import Experiment
from coopsim.experiment.environments import turned_around
from coopsim.native.jit import inline


def _payoff_ends(cell: Experiment, plan: Plan) -> list[float]:
    games: list[Any] = [cell.game, turned_around(cell).game]
    return [end for ends in zip(*(game.seat_payoffs().flat for game in games), strict=True) for end in ends]


class PayoffEnds(RunVariables, when=lambda plan: plan.environment):
    """Each holds pairs of numbers: one for level 0, and one for level 1."""

    payoff_ends = setting(
        REAL, _payoff_ends, length=lambda setup: 4 * setup.plan.actions**2, when=has_pair_kernels
    )
    earning_ends = setting(
        REAL, length=lambda setup: 2 * per_type(setup) ** 2, when=lambda plan: plan.uses_payoff_table
    )


@inline
def _at_level(ends: Any, place: int, level: float) -> float:
    return ends[2 * place] + level * (ends[2 * place + 1] - ends[2 * place])


def set_payoffs(address: int) -> None:
    batch = as_batch(address)
    for place in range(batch.active_count):
        run = active_run(batch, place)
        if batch.uses_payoff_table:
            for pair in range(batch.type_count**2):
                run.payoff_table[pair, EARNED] = _at_level(run.earning_ends, pair, run.level[0])
            run.is_stale = True
            continue
        for outcome in range(2 * batch.actions**2):
            run.double_payoffs[outcome] = _at_level(run.payoff_ends, outcome, run.level[0])
            if batch.actions == 2:
                run.single_payoffs[outcome] = run.double_payoffs[outcome]


@declares_phases
def _phases(plan: Plan) -> Iterator[Phase]:
    if plan.environment:
        writes = {"payoff_table"} if plan.uses_payoff_table else {"double_payoffs", "single_payoffs"}
        yield Phase("set_payoffs", Position.EVOLVE + 1, set_payoffs, {"level"}, writes)
