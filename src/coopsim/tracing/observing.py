"""The record of what a type observes: the digits that each remembered round adds to its state."""

from dataclasses import dataclass
from typing import Any

from coopsim.agents import Arena, Observation, Seen
from coopsim.lanes.branches import explore
from coopsim.lanes.expressions import bound, given, replaced
from coopsim.lanes.values import BOOL, INT, Value, cast, type_of
from coopsim.tracing.hooks import action_type, names_read
from coopsim.tracing.inspection import place, plain


@dataclass(frozen=True, eq=False)
class Part:
    value: Value
    radix: int
    problem: str
    """What to say if the value is out of range, or "" if it cannot be."""
    inputs: tuple[Value, ...]

    def of(self, *seen: Any) -> Value:
        """Its value for these own and other's moves, cooperators and others."""
        swaps = {symbol.key: cast(real, symbol.type) for symbol, real in zip(self.inputs, seen, strict=True)}
        return replaced(self.value, swaps)


def trace_part(observation: Observation, arena: Arena) -> Part:
    name, line = type(observation).__name__, place(plain(observation.value).__code__)
    own, other = (given(move, action_type(arena.actions), arena.actions) for move in ("own", "other"))
    cooperating, others = (given(count, INT, arena.most_others + 1) for count in ("cooperating", "others"))
    inputs = own, other, cooperating, others
    seen = Seen(own, other, cooperating, others, arena.cooperates)
    try:
        value = explore(lambda is_conditional: {"value": observation.value(seen)})["value"]
        if type_of(value) not in (BOOL, INT):
            raise TypeError("it must give a whole number or a condition")
    except Exception as error:
        raise ValueError(f"{name}.value failed: {str(error) or repr(error)}{line}") from None
    value, radix = cast(value, type_of(value)), len(observation.labels(arena))
    if arena.cooperates is None and "cooperating" in names_read(value):
        raise ValueError(f"{name} counts cooperators, and this game has no cooperative action{line}")
    is_safe = observation.is_built_in() or bound(value) <= radix
    return Part(
        value, radix, "" if is_safe else f"{name} gave a value outside 0 to {radix - 1}{line}", inputs
    )
