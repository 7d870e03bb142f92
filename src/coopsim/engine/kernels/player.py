"""An agent in a seat: its random numbers, its memory of the match, and its moves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from coopsim.agents import Step
from coopsim.engine.kernels import luck
from coopsim.engine.kernels.memories import SETTINGS
from coopsim.engine.kernels.subject import Subject
from coopsim.engine.stages.structures import HIGHEST_PAYOFF, LOWEST_PAYOFF, MOVES_KEY, MOVES_TWEAK, NOISE
from coopsim.lanes.kernel import Kernel
from coopsim.lanes.values import FLOAT, INT, Value, cast, join
from coopsim.tracing.hooks import action_type, choose
from coopsim.tracing.program import Program

History = Sequence[tuple[Any, Any]]
"""Own and other's moves, the latest last."""


@dataclass(frozen=True)
class Conditions:
    """What about a batch's matches is compiled in."""

    noisy: bool = False
    imagined_action: int | None = 0
    """What everyone played in the imagined rounds; None for random moves."""
    draws_seats: bool = False
    random_length: bool = False
    one_round: bool = False
    tracks_edges: bool = False
    keeps_pairs: bool = False
    prefetches: bool = False
    one_game: bool = False
    """All runs have the same payoffs and noise, so they are read once for all lanes."""


class Venue:
    """What the players of a match share."""

    def __init__(self, kernel: Kernel, conditions: Conditions, run: Value) -> None:
        self.kernel, self.conditions = kernel, conditions
        self.game = 0 if conditions.one_game else run
        self.key, self.tweak = (
            kernel.variable(SETTINGS.place(INT, run, word)) for word in (MOVES_KEY, MOVES_TWEAK)
        )
        self.noise = self.setting(INT, NOISE)
        self.payoff_range = self.setting(FLOAT, LOWEST_PAYOFF), self.setting(FLOAT, HIGHEST_PAYOFF)

    def setting(self, kind: str, word: int, index: int = 0) -> Value:
        return self.kernel.variable(SETTINGS.place(kind, self.game, word, index))


class Player:
    def __init__(
        self, venue: Venue, program: Program, agent: Value, subject: type[Subject] = Subject
    ) -> None:
        self.venue, self.program, self.rule = venue, program, program.agent
        self.agent = venue.kernel.variable(agent)
        self.subject = subject(venue.kernel, program.layout, self.agent, *venue.payoff_range)
        self.role: Any = 0
        self.loops_over_rounds = False

    def sit(self, stream: Value) -> None:
        kernel = self.venue.kernel
        self.counter, self.tweak = map(
            kernel.variable, luck.open_seat(self.venue.key, self.venue.tweak, stream)
        )

    @property
    def offset(self) -> Value:
        return luck.seat_offset(self.counter)

    def draw(self, ahead: Any) -> Value:
        """The draw so many steps on from the counter."""
        return luck.scramble(self.counter + ahead * luck.STEP, self.tweak)

    def imagined_move(self, draw: int) -> Any:
        if (imagined := self.venue.conditions.imagined_action) is not None:
            return cast(imagined, action_type(self.program.layout.actions))
        move = (self.draw(draw) >> 8) % self.program.layout.actions
        return move != 0 if self.program.layout.actions == 2 else move

    def state(self, history: History) -> Any:
        state = self.role if self.program.roles > 1 else 0
        for moves in history[len(history) - self.program.memory :]:
            for move in moves:
                state = join(state, move, self.program.layout.actions)
        return state

    def begin(self) -> None:
        self.subject.start(self.program.lasting("match"))
        self.subject.run(self.rule.begin)

    def move(self, history: History, draw: Value) -> Any:
        action = choose(self.subject, self.rule, self.state(history), luck.as_chance(draw, self.offset))
        if self.loops_over_rounds:
            action = luck.with_whole_comparisons(action, draw, self.offset, self.subject.parameters())
        if self.venue.conditions.noisy:
            return luck.with_noise(action, draw, self.venue.noise, self.program.layout.actions)
        return action

    def learn(self, history: History, own: Any, other: Any, payoff: Any, following: Any) -> None:
        after = self.state([*history, (own, other)])
        self.subject.run(self.rule.learn, Step(self.state(history), own, other, payoff, after, following))
