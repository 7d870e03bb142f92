"""The kernels for one seat in a group. Between rounds, the engine counts each group's moves and prices them.

During a match a seat's numbers lie on the bench, where neighbouring lanes are neighbours in memory.
"""

from typing import Any

from coopsim.engine.kernels.memories import BENCH, CONTROL, LISTED, PAID, outcome_field, seat_field, tallied
from coopsim.engine.kernels.player import Conditions, Player, Venue
from coopsim.engine.kernels.subject import Subject
from coopsim.engine.stages.structures import BENCH_COLUMNS
from coopsim.lanes.kernel import ITEM, Kernel
from coopsim.lanes.values import DOUBLE, FLOAT, INT, Value, cast, where
from coopsim.tracing.program import Program

ON_BENCH = {name: BENCH.place(INT, column, index=ITEM) for column, name in enumerate(BENCH_COLUMNS) if name}
ON_BENCH["earned"] = BENCH.place(DOUBLE, BENCH_COLUMNS.index("earned"), index=ITEM)


class Benched(Subject):
    def home(self, name: str, cell: int) -> Value:
        field = self.layout.fields[name]
        # Two words get four columns. A double takes the last two, clear of other programs' singles.
        word = field.word + cell * (2 if field.type == DOUBLE else 1)
        column = word // 2 * 4 + (2 if field.type == DOUBLE else word % 2)
        return BENCH.place(field.type, len(BENCH_COLUMNS) + column, index=ITEM)


def group_kernels(program: Program, conditions: Conditions) -> tuple[Kernel, Kernel, Kernel]:
    """Those that open a match, follow each of its rounds, and close it."""
    benched = _round(program, conditions)
    return _opening(program, conditions, benched), benched.kernel, _closing(program, conditions, benched)


def _opening(program: Program, conditions: Conditions, benched: Subject) -> Kernel:
    kernel = Kernel()
    seat = {name: kernel.variable(seat_field(LISTED, name)) for name in ("agent", "run", "length", "stream")}
    player = Player(Venue(kernel, conditions, seat["run"]), program, seat["agent"])
    player.sit(seat.pop("stream"))
    # The others' imagined moves come from the draws before the seat's own.
    history = [
        (player.imagined_move(draw), player.imagined_move(draw - 5)) for draw in range(1 - program.memory, 1)
    ]
    player.begin()
    first = {"action": player.move(history, player.draw(1)), "state": player.state(history)}
    first |= seat | {"counter": player.counter, "tweak": player.tweak, "earned": 0, "defections": 0}
    kernel.write(_to_bench(first) + player.subject.changes())
    kernel.write(player.subject.save())
    kernel.write(
        (benched.home(name, cell), variable)
        for name in benched.variables
        for cell, variable in enumerate(player.subject.hold(name))
    )
    return kernel


def _round(program: Program, conditions: Conditions) -> Subject:
    """Learn from the round just paid, which is number CONTROL counting from 1, and choose the next move."""
    kernel = Kernel()
    player = Player(Venue(kernel, conditions, ON_BENCH["run"]), program, ON_BENCH["agent"], Benched)
    player.counter, player.tweak = ON_BENCH["counter"], ON_BENCH["tweak"]
    state, defected, group = (kernel.variable(ON_BENCH[name]) for name in ("state", "action", "group"))
    own, other = defected != 0, kernel.variable(outcome_field(group, "other_action", defected) != 0)
    payoff = kernel.variable(outcome_field(group, "payoff", defected))
    active: Any = ON_BENCH["length"] >= CONTROL if conditions.random_length else True
    history = [
        ((state & (2 << 2 * age)) != 0, (state & (1 << 2 * age)) != 0)
        for age in reversed(range(program.memory))
    ]
    after, draw = [*history, (own, other)], player.draw(CONTROL + 1)
    if program.agent.looks_ahead:
        action = player.move(after, draw)
        player.learn(history, own, other, cast(payoff, FLOAT), action)
        changes = player.subject.changes(active)
    else:
        player.learn(history, own, other, cast(payoff, FLOAT), None)
        kernel.write(player.subject.changes(active))
        action = player.move(after, draw)
        changes = player.subject.changes(ON_BENCH["length"] > CONTROL)
    gains = {"earned": payoff, "defections": defected}
    sums = {name: where(active, ON_BENCH[name] + gain, ON_BENCH[name]) for name, gain in gains.items()}
    kernel.write(_to_bench({"action": action, "state": player.state(after), **sums}) + changes)
    kernel.write(player.subject.save())
    return player.subject


def _closing(program: Program, conditions: Conditions, benched: Subject) -> Kernel:
    kernel, agent, length = Kernel(), ON_BENCH["agent"], ON_BENCH["length"]
    subject = Subject(kernel, program.layout, agent, None, None)
    changed = sorted((benched.written & benched.variables.keys()) - set(program.lasting("match")))
    kernel.write(
        (subject.home(name, cell), benched.home(name, cell))
        for name in changed
        for cell in range(len(benched.variables[name]))
    )
    defections = ON_BENCH["defections"]
    kernel.write(tallied(agent, ON_BENCH["earned"], 1, [length - defections, defections]))
    if conditions.tracks_edges:
        kernel.write([(PAID.place(DOUBLE, LISTED), ON_BENCH["earned"])])
    return kernel


def _to_bench(values: dict[str, Any]) -> list[tuple[Value, Any]]:
    return [(ON_BENCH[name], value) for name, value in values.items()]
