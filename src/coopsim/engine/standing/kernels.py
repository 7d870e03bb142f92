"""The kernels for an agent that makes one move for all. `rewards` works out what it gets and sees.

Its state and its moves last in its row, where -1 stands for one that it does not have yet.
"""

from collections.abc import Sequence
from typing import Any

from coopsim.agents import Step
from coopsim.engine.agents.rows import CACHE_LINE_WORDS, ROWS
from coopsim.engine.kernels.dispatch import LISTED, LOOK_AHEAD
from coopsim.engine.match.options import KernelOptions
from coopsim.engine.match.player import MatchInputs, Player
from coopsim.lanes.expressions import clamped
from coopsim.lanes.kernel import ITEM, Kernel, Memory
from coopsim.lanes.values import FLOAT, INT, Value, cast, where
from coopsim.tracing.layout import COMING_CREDITED, COMING_MOVE, LAST_STATE, STANDING_MOVE
from coopsim.tracing.program import Program

RUN, FIRST_AGENT, TURN = range(3)
"""The words of `standing_turn`. Kernels work on one run at a time."""

_RUN, _FIRST_AGENT, _TURN = (Memory("standing_turn", 1).place(INT, word) for word in (RUN, FIRST_AGENT, TURN))
_FETCHED_WORDS = 2 * CACHE_LINE_WORDS


class StandingPlayer(Player):
    """Turn t chooses by the seat's draw 2t + 1, and looks ahead by the next."""

    def __init__(self, program: Program, options: KernelOptions) -> None:
        kernel = Kernel()
        self.node = ITEM if options.lists_every_node else kernel.variable(LISTED - _FIRST_AGENT)
        row = _FIRST_AGENT + self.node
        if options.prefetches:
            words = range(0, min(program.layout.words, _FETCHED_WORDS), CACHE_LINE_WORDS)
            kernel.prefetch(ROWS.place(INT, row + LOOK_AHEAD, word) for word in words)
        super().__init__(MatchInputs(kernel, options, _RUN), program, row)
        self.sit(self.node)
        self.others, self.cooperating = self._own("neighbor_counts"), self._own("cooperating_neighbors")
        self._number, self._looks_ahead = kernel.variable(2 * _TURN + 1), COMING_MOVE in program.kept
        self._has_learned = False

    def _own(self, array: str, kind: str = INT) -> Value:
        return Memory(array, 1).place(kind, 0, index=self.node)

    def _as_move(self, number: Any) -> Value:
        actions = self.program.layout.actions
        return cast(number, INT) != 0 if actions == 2 else clamped(number, actions)

    def _seen(self) -> tuple[Value, Value]:
        own, other = self.kernel.variables(map(self._own, ("standing_moves", "commonest_moves")))
        return self._as_move(own), self._as_move(other)

    def _last_state(self) -> Any:
        return clamped(self.agent.read(LAST_STATE), self.program.layout.states) if self.program.memory else 0

    def state(self, history: Any) -> Any:
        """It keeps a state in place of a history."""
        return history

    def _flush(self, is_playing: Any = True) -> None:
        self.kernel.write(self.changes(is_playing))

    def stand(self) -> None:
        """Show its standing move to its neighbours."""
        last = self.agent.read(STANDING_MOVE)
        move = where(last < 0, self.imagined_move(0), self._as_move(last))
        self.kernel.write([(self._own("standing_moves"), move)])

    def open(self) -> None:
        """Begin the generation. A newborn remembers the standing moves, as if they had always stood."""
        seen, first = self._seen(), 0
        for _ in range(self.program.memory):
            first = self.extended(first, seen)
        if self.program.memory:
            last = self.agent.read(LAST_STATE)
            self.agent.assign(LAST_STATE, where(last < 0, first, last))
        self.agent.assign(STANDING_MOVE, seen[0])
        self.begin()
        self._flush()

    def act(self) -> None:
        if self._looks_ahead and self._has_learned:
            move = self.agent.read(COMING_MOVE)
        elif self._looks_ahead:
            is_first = self.kernel.variable(self.agent.read(COMING_MOVE) < 0)
            self._choose_next(self._last_state(), self._number)
            self._flush(is_first)
            move = self._as_move(self.agent.read(COMING_MOVE))
        else:
            move = self.move(self._last_state(), self._number + 2 * self._has_learned)
        self.agent.assign(STANDING_MOVE, move)
        self.kernel.write([(self._own("standing_moves"), move), *self.changes()])

    def _choose_next(self, state: Any, number: Value) -> Any:
        """Gives the move that will be credited."""
        move = self.move(state, number)
        self.agent.assign(COMING_MOVE, move)
        self.agent.assign(COMING_CREDITED, credited := self.credited(move, number))
        return credited

    def take_reward(self) -> None:
        """Learn from the turn just played."""
        seen, state, next_state, next_action = self._seen(), self._last_state(), 0, None
        if memory := self.program.memory:
            older = round(self.program.layout.states ** (1 - 1 / memory))
            next_state = self.extended(state % older if memory > 1 else 0, seen)
            self.agent.assign(LAST_STATE, next_state)
        action = self.credited(seen[0], self._number)
        if self._looks_ahead:
            action = self._as_move(self.agent.read(COMING_CREDITED))
            next_action = self._choose_next(next_state, self._number + 1)
        elif self.rule.looks_ahead:
            next_action = action  # The rule may name it, but its trace shows that nothing comes of that.
        self.learn(Step(state, action, seen[1], self._own("rewards", FLOAT), next_state, next_action))
        self._flush()
        self._has_learned = True


def standing_kernel(program: Program, options: KernelOptions, steps: Sequence[str]) -> Kernel:
    player = StandingPlayer(program, options)
    for step in steps:
        getattr(player, step)()
    player.kernel.write(player.agent.save())
    return player.kernel
