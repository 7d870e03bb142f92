"""Ask a group game what a round pays."""

import math
from functools import cache
from typing import Any

from numba import int64

from coopsim.engine.jitted.rules import JittedRule, compile_caller
from coopsim.engine.variables import INT, REAL, BatchVariables, RunVariables, scratch, setting
from coopsim.engine.views import as_run

# These are bound for each game.
as_fields: Any = None
rule_function: Any = None


def pay_group(address: int, cooperators: int, size: int) -> None:
    """Fill `payoff_by_action` of the run at this address."""
    run = as_run(address)
    run.batch.current_run = run.index
    for action in range(2):
        run.payoff_by_action[action] = rule_function(as_fields(run.game_fields), action, cooperators, size)
        # No member can earn what an action pays in a group where nobody plays it.
        is_played = cooperators > 0 if action == 0 else cooperators < size
        if is_played and not math.isfinite(run.payoff_by_action[action]):
            raise ValueError("a payoff that is not a finite number")


@cache
def compile_group_payoff(game: JittedRule) -> int:
    return compile_caller(game, pay_group, (int64, int64, int64))


class GroupPayoffCode(BatchVariables, when=lambda plan: plan.is_grouped):
    pay_group = setting(INT, lambda setup: compile_group_payoff(setup.plan.group_payoff))


class GroupPayoffs(RunVariables, when=lambda plan: plan.is_grouped):
    game_fields = setting(INT, lambda cell, plan: plan.group_payoff.fields_of(cell.game), is_attached=True)
    payoff_by_action = scratch(REAL, 2)
