"""Let a rule use `if`: run it down every path, and let each lane select its own outcome."""

from collections.abc import Callable
from typing import Any

from coopsim.lanes.values import Value, decide, where

MOST_PATHS = 1024
WHOLE_TABLE_TESTED = "`if` cannot test a whole table; use where(condition, yes, no)"

Outcome = dict[str, Any]


class _Fork(BaseException):
    def __init__(self, condition: Value) -> None:
        self.condition = condition


def explore(attempt: Callable[[bool], Outcome]) -> Outcome:
    """Merge what `attempt` returns on each path. It is told whether the path depends on a lane's numbers."""
    paths = 0

    def follow(answers: dict[str, bool]) -> Outcome:
        def answer(condition: Value) -> bool:
            nonlocal paths
            if condition.sweeps:
                raise TypeError(WHOLE_TABLE_TESTED)
            if condition.key in answers:
                return answers[condition.key]
            paths += 1
            if paths > MOST_PATHS or len(answers) > 128:
                raise TypeError(
                    "too many paths depend on the agent's numbers; a `while` cannot, and in a long loop "
                    "write where(condition, yes, no) or maximum(a, b) instead of `if` or max()"
                )
            raise _Fork(condition)

        token = decide.set(answer)
        try:
            return attempt(bool(answers))
        except _Fork as fork:
            condition = fork.condition
        finally:
            decide.reset(token)
        yes, no = (follow(answers | {condition.key: taken}) for taken in (True, False))
        return {name: where(condition, yes[name], no[name]) for name in yes}

    return follow({})
