from typing import Any

from coopsim.measures.base import Measure


class ActionShare(Measure):
    """One action's share of all moves played."""

    action: int

    def value(self, me: Any) -> Any:
        return me.plays[self.action]

    def out_of(self, me: Any) -> Any:
        return sum(me.plays)
