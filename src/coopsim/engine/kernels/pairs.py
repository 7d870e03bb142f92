"""The kernel that plays whole matches between two programs."""

from contextlib import nullcontext
from typing import Any

from coopsim.engine.kernels import luck
from coopsim.engine.kernels.memories import (
    CONTROL,
    LISTED,
    ORDER,
    PAID,
    ROWS,
    SETTINGS,
    TALLIES,
    WEIGHTS,
    seat_field,
    tallied,
)
from coopsim.engine.kernels.player import Conditions, History, Player, Venue
from coopsim.engine.kernels.subject import Onward
from coopsim.engine.stages.structures import LOOK_AHEAD, PAYOFFS
from coopsim.lanes.kernel import ITEM, Kernel
from coopsim.lanes.values import DOUBLE, FLOAT, INT, Value, cast, join, pick, where
from coopsim.tracing.hooks import action_type
from coopsim.tracing.program import Program

SIDES = (0, 1)


class PairKernel(Kernel):
    def __init__(self, programs: tuple[Program, Program], conditions: Conditions) -> None:
        super().__init__()
        self.conditions, self.actions = conditions, programs[0].layout.actions
        self.memory = max(program.memory for program in programs)
        if conditions.prefetches:
            self._prefetch()
        first = self.variable(LISTED)
        seats = first, first ^ 1
        self.venue = Venue(self, conditions, self.variable(seat_field(first, "run")))
        self.length: Any = 1 if conditions.one_round else self.variable(seat_field(first, "length"))
        self.stream = self.variable(seat_field(first, "stream"))
        self.players = [
            Player(self.venue, programs[side], seat_field(seats[side], "agent")) for side in SIDES
        ]
        self.payoffs = {kind: self._read_payoffs(kind) for kind in (FLOAT, DOUBLE)}
        self.earned = [self.variable(0, DOUBLE) for _ in SIDES]
        self.plays = [{action: self.variable(0) for action in range(1, self.actions)} for _ in SIDES]

        matches: Any = self.variable(CONTROL) if conditions.keeps_pairs else 1
        with self.loop(matches) if conditions.keeps_pairs else nullcontext():
            self._play_match()
            self.write([(self.stream, self.stream + 2)])

        weight = WEIGHTS.place(DOUBLE, first >> 1) if conditions.tracks_edges else 1
        for side, player in enumerate(self.players):
            plays = list(self.plays[side].values())
            plays.insert(0, self.length * matches - sum(plays))
            self.write(tallied(player.agent, self.earned[side] * weight, matches * weight, plays))
            self.write(player.subject.save(but=player.program.lasting("match")))
            if conditions.tracks_edges:
                self.write([(PAID.place(DOUBLE, seats[side]), self.earned[side])])

    def _prefetch(self) -> None:
        """Ask for the agents of the matches to come, and for the seats of those after them."""
        soon, later = (ORDER.place(INT, ITEM + ahead) for ahead in (LOOK_AHEAD // 2, LOOK_AHEAD))
        agents = [seat_field(soon ^ side, "agent") for side in SIDES]
        rows = [place for agent in agents for place in (ROWS.place(INT, agent), TALLIES.place(INT, agent))]
        self.prefetch([seat_field(later, "agent"), *rows])

    def _payoffs_word(self, kind: str) -> int:
        return PAYOFFS if kind == DOUBLE else PAYOFFS + 4 * self.actions**2

    def _read_payoffs(self, kind: str) -> list[Value]:
        """Two actions' payoffs stay in registers; more are looked up."""
        count = (8 if self.conditions.draws_seats else 4) if self.actions == 2 else 0
        return [self.venue.setting(kind, self._payoffs_word(kind), index) for index in range(count)]

    def _payoff(self, kind: str, player: Player, own: Any, other: Any) -> Any:
        index = join(join(player.role, own, self.actions), other, self.actions)
        if self.actions == 2:
            return pick(self.payoffs[kind], index)
        return cast(SETTINGS.place(DOUBLE, self.venue.game, self._payoffs_word(DOUBLE), index), kind)

    def _seen(self, side: int, moves: list[list[Any]]) -> History:
        return list(zip(moves[side], moves[1 - side], strict=True))

    def _play_match(self) -> None:
        players, move_type = self.players, action_type(self.actions)
        for side, player in enumerate(players):
            player.sit(self.stream ^ side)
        if self.conditions.draws_seats:
            toss = (players[0].draw(luck.SEATING_DRAW) ^ players[1].draw(luck.SEATING_DRAW)) < 0
            players[0].role = self.variable(toss ^ ((self.stream & 1) == 1))
            players[1].role = ~players[0].role
        past = [
            [self.variable(player.imagined_move(draw), move_type) for draw in range(1 - self.memory, 1)]
            for player in players
        ]
        chosen: list[Any] = [None, None]
        for side, player in enumerate(players):
            player.begin()
            writes = []
            if player.rule.looks_ahead:
                chosen[side] = self.declare(move_type)
                writes = [(chosen[side], player.move(self._seen(side, past), player.draw(1)))]
            self.write(writes + player.subject.changes())

        # Counting outcomes is cheaper than adding payoffs in double precision, and as exact.
        counts = (
            [self.variable(0) for _ in range(3)]
            if self.actions == 2 and not self.conditions.one_round
            else None
        )
        self.before_rounds = self.write([])
        for player in players:
            player.loops_over_rounds = not self.conditions.one_round
        with nullcontext(0) if self.conditions.one_round else self.loop(self.length) as played:
            self._play_round(past, chosen, counts, played)
        if counts:
            self._add_counted(counts)

    def _play_round(self, past: list[list[Value]], chosen: list[Any], counts: Any, played: Any) -> None:
        players, writes = self.players, []
        active = played < self.length if self.conditions.random_length else True
        moves = [
            player.move(self._seen(side, past), player.draw(played + 1))
            if chosen[side] is None
            else chosen[side]
            for side, player in enumerate(players)
        ]
        after = [[*past[side], moves[side]] for side in SIDES]
        for side, player in enumerate(players):
            own, other, following, onward = moves[side], moves[1 - side], None, None
            if chosen[side] is not None:
                following = player.move(self._seen(side, after), player.draw(played + 2))
                writes.append((chosen[side], following))
                cell = join(player.state(self._seen(side, past)), own, self.actions)
                next_cell = join(player.state(self._seen(side, after)), following, self.actions)
                onward = Onward(cell, next_cell, self.before_rounds)
            player.learn(
                self._seen(side, past), own, other, self._payoff(FLOAT, player, own, other), following
            )
            writes += [
                *player.subject.changes(active, onward),
                *zip(past[side], after[side][1:], strict=True),
            ]
            if not counts:
                earned, payoff = self.earned[side], self._payoff(DOUBLE, player, own, other)
                writes.append((earned, where(active, earned + payoff, earned)))
                writes += [
                    (count, count + ((own == action) & active)) for action, count in self.plays[side].items()
                ]
        if counts:
            events = moves[0], moves[1], moves[0] & moves[1]
            writes += [(count, count + (event & active)) for count, event in zip(counts, events, strict=True)]
        self.write(writes)

    def _add_counted(self, counts: list[Value]) -> None:
        for side, player in enumerate(self.players):
            own, other, both = counts[side], counts[1 - side], counts[2]
            times = {
                (0, 0): self.length - own - other + both,
                (0, 1): other - both,
                (1, 0): own - both,
                (1, 1): both,
            }
            total = sum(self._payoff(DOUBLE, player, *moves) * count for moves, count in times.items())
            self.write(
                [
                    (self.earned[side], self.earned[side] + total),
                    (self.plays[side][1], self.plays[side][1] + own),
                ]
            )
