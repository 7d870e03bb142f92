"""The kernels for one seat in a group. Between rounds, `groups` counts each group's moves and pays them.

During a match a seat's numbers wait in the seat buffer. It has a line for each number, so that the seats of
neighbouring lanes are neighbours in memory.
"""

from typing import Any

from coopsim.engine.agents.kernel_agent import KernelAgent
from coopsim.engine.kernels.compiling import record_fields
from coopsim.engine.kernels.dispatch import LISTED
from coopsim.engine.match.options import KernelOptions
from coopsim.engine.match.player import MatchInputs, Player
from coopsim.engine.match.seat_random import OTHERS_IMAGINED_DRAWS
from coopsim.engine.match.tallies import tallied
from coopsim.engine.meetings.seats import SEAT_PAYOFFS, seat_field
from coopsim.lanes.kernel import ITEM, Kernel, Memory
from coopsim.lanes.values import DOUBLE, FLOAT, INT, Value, where
from coopsim.native.structs import RealVar, Struct
from coopsim.tracing.program import Program

SEAT_LINES = (
    "earned", "", "defections", "outcomes", "action", "state", "agent", "run", "length", "counter", "tweak",
    "payoff", "other_action",
)  # fmt: skip
"""The buffer's first lines. A double takes two. The lines for the agent's own numbers follow."""


class Outcome(Struct):
    """A group's round, for the members who played one action."""

    payoff: RealVar
    other_action: RealVar
    """A double too, so that the two are read as one block."""


_BUFFER = Memory("seat_buffer")
_BUFFERED = {name: _BUFFER.place(INT, line, index=ITEM) for line, name in enumerate(SEAT_LINES) if name}
_BUFFERED["earned"] = _BUFFER.place(DOUBLE, SEAT_LINES.index("earned"), index=ITEM)
_BUFFERED["payoff"] = _BUFFER.place(FLOAT, SEAT_LINES.index("payoff"), index=ITEM)
_ROUND = Memory("group_round", 1).place(INT, 0)
_outcome_field = record_fields("group_outcomes", Outcome)


class BufferedAgent(KernelAgent):
    def home(self, name: str, cell: int) -> Value:
        # Programs share the lines, and one's double would overlap the singles of another's seats.
        # So each pair of words has four lines: two for singles, and two for a double.
        field = self.layout.fields[name]
        word = field.word + cell * (2 if field.type == DOUBLE else 1)
        line = word // 2 * 4 + (2 if field.type == DOUBLE else word % 2)
        return _BUFFER.place(field.type, len(SEAT_LINES) + line, index=ITEM)


def group_kernels(program: Program, options: KernelOptions) -> tuple[Kernel, ...]:
    """Those that open a match, pay each round, learn from it, and close the match."""
    buffered = _round(program, options)
    return (
        _opening(program, options, buffered),
        _paying(options),
        buffered.kernel,
        _closing(program, options, buffered),
    )


def _opening(program: Program, options: KernelOptions, buffered: KernelAgent) -> Kernel:
    kernel = Kernel()
    seat = {name: kernel.variable(seat_field(LISTED, name)) for name in ("agent", "run", "length", "stream")}
    player = Player(MatchInputs(kernel, options, seat["run"]), program, seat["agent"])
    player.sit(seat.pop("stream"))
    history = [
        (player.imagined_move(draw), player.imagined_move(draw + OTHERS_IMAGINED_DRAWS))
        for draw in range(1 - program.memory, 1)
    ]
    player.begin()
    first = {"action": player.move(history, 1), "state": player.state(history)}
    first |= seat | {"counter": player.counter, "tweak": player.tweak, "earned": 0, "defections": 0}
    kernel.write(_to_buffer(first) + player.changes())
    kernel.write(player.agent.save())
    kernel.write(
        (buffered.home(name, cell), variable)
        for name in buffered.variables
        for cell, variable in enumerate(player.agent.hold(name))
    )
    return kernel


def _is_playing(options: KernelOptions) -> Any:
    return _BUFFERED["length"] >= _ROUND if options.random_length else True


def _paying(options: KernelOptions) -> Kernel:
    """Hand each seat its group's outcome. In the round's own kernel, all the rest would wait for this."""
    kernel, defected = Kernel(), _BUFFERED["action"]
    payoff, seen = (
        _outcome_field(_BUFFERED["outcomes"] + defected, name) for name in ("payoff", "other_action")
    )
    gains = {"earned": payoff, "defections": defected}
    sums = {
        name: where(_is_playing(options), _BUFFERED[name] + gain, _BUFFERED[name])
        for name, gain in gains.items()
    }
    kernel.write(_to_buffer({"payoff": payoff, "other_action": seen, **sums}))
    return kernel


def _round(program: Program, options: KernelOptions) -> KernelAgent:
    """Learn from the round just paid, and choose the next move."""
    kernel = Kernel()
    player = Player(
        MatchInputs(kernel, options, _BUFFERED["run"]), program, _BUFFERED["agent"], BufferedAgent
    )
    player.counter, player.tweak = _BUFFERED["counter"], _BUFFERED["tweak"]
    state, own, other = (kernel.variable(_BUFFERED[name]) for name in ("state", "action", "other_action"))
    own, other = own != 0, other != 0
    history = [
        ((state & (2 << 2 * age)) != 0, (state & (1 << 2 * age)) != 0)
        for age in reversed(range(program.memory))
    ]
    after, next_number = [*history, (own, other)], kernel.variable(_ROUND + 1)
    action, changes = player.finish_round(
        history, own, other, _BUFFERED["payoff"], next_number, _is_playing(options)
    )
    if action is None:
        kernel.write(changes)
        action = player.move(after, next_number)
        changes = player.changes(_BUFFERED["length"] > _ROUND)
    kernel.write(_to_buffer({"action": action, "state": player.state(after)}) + changes)
    kernel.write(player.agent.save())
    return player.agent


def _closing(program: Program, options: KernelOptions, buffered: KernelAgent) -> Kernel:
    kernel, row, length = Kernel(), _BUFFERED["agent"], _BUFFERED["length"]
    agent = KernelAgent(kernel, program.layout, row, None, None)
    changed = sorted((buffered.written & buffered.variables.keys()) - set(program.lasting("match")))
    kernel.write(
        (agent.home(name, cell), buffered.home(name, cell))
        for name in changed
        for cell in range(len(buffered.variables[name]))
    )
    defections = _BUFFERED["defections"]
    kernel.write(tallied(row, _BUFFERED["earned"], 1, [length - defections, defections]))
    if options.tracks_edges:
        kernel.write([(SEAT_PAYOFFS.place(DOUBLE, LISTED), _BUFFERED["earned"])])
    return kernel


def _to_buffer(values: dict[str, Any]) -> list[tuple[Value, Any]]:
    return [(_BUFFERED[name], value) for name, value in values.items()]
