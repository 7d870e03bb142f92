"""The batch's arrays, as kernels reach them."""

from collections.abc import Sequence
from typing import Any

from coopsim.engine.stages.structures import EARNED, MATCHES, PLAYS, Outcome, Seat, Shared
from coopsim.lanes.kernel import ITEM, Memory
from coopsim.lanes.values import DOUBLE, INT, Value
from coopsim.native.structs import Struct

ROWS = Memory(Shared.offset("rows"))
SETTINGS = Memory(Shared.offset("settings"))
ORDER = Memory(Shared.offset("order"), 1)
BENCH = Memory(Shared.offset("bench"))
TALLIES = Memory(Shared.offset("tallies"))
HOME = Memory(Shared.offset("homes"), 1)
WEIGHTS = Memory(Shared.offset("weights"), 2)
PAID = Memory(Shared.offset("paid"), 2)

LISTED = ORDER.place(INT, ITEM)
CONTROL = Memory(Shared.offset("control"), 1).place(INT, 0)


def _records(array: str, struct: type[Struct]) -> Any:
    memory = Memory(Shared.offset(array), struct.dtype.itemsize // 4)

    def field(index: Any, name: str) -> Value:
        return memory.place(
            DOUBLE if struct.dtype[name].kind == "f" else INT, index, struct.offset(name) // 4
        )

    return field


seat_field = _records("seats", Seat)
_outcome_field = _records("outcomes", Outcome)


def outcome_field(group: Value, name: str, action: Value) -> Value:
    return _outcome_field(2 * group + action, name)


def tallied(agent: Value, earned: Any, matches: Any, plays: Sequence[Any]) -> list[tuple[Value, Value]]:
    """The writes that add matches to an agent's tally. `plays` counts the moves with each action."""
    gains = {EARNED: earned, MATCHES: matches} | dict(enumerate(plays, start=PLAYS))
    places = [TALLIES.place(DOUBLE, agent, 2 * column) for column in gains]
    return [(place, place + gain) for place, gain in zip(places, gains.values(), strict=True)]
