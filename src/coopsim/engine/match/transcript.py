"""One match between two agents, played by the usual kernel, which here also writes down each round."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from coopsim.agents import Agent, Step
from coopsim.engine.batch import Batch
from coopsim.engine.kernels.compiling import compile_for_batch
from coopsim.engine.match.options import KernelOptions
from coopsim.engine.match.pair_kernel import PairKernel
from coopsim.engine.match.player import Player
from coopsim.engine.match.tallies import PLAYS
from coopsim.engine.plan import Plan, Run
from coopsim.engine.variables import REAL, BatchVariables, scratch
from coopsim.lanes.expressions import at
from coopsim.lanes.kernel import Memory
from coopsim.lanes.values import DOUBLE, Value
from coopsim.tracing.layout import Layout
from coopsim.tracing.program import Program

_STEP_COLUMNS = 3  # role, state and action


class Transcript(BatchVariables):
    transcript = scratch(REAL, 0, is_attached=True)


@dataclass(frozen=True)
class Side:
    """One agent's match, with a row for each round."""

    roles: np.ndarray
    states: np.ndarray
    actions: np.ndarray
    tables: dict[str, np.ndarray]
    """As the round left them, each flattened."""


def log_columns(plan: Plan) -> int:
    return _STEP_COLUMNS + max(sum(_table_sizes(program.layout).values()) for program in plan.programs)


def match_length(run: Run) -> int:
    """The rounds of the run's one match. A random number of them is found by playing it."""
    if not run.experiment.match.stop_probability:
        return int(run.experiment.match.expected_rounds)
    batch = Batch([run])
    batch.advance(1)
    return int(batch.store["latest_tallies"][0, 0, PLAYS:].sum())


def transcribe(run: Run, rounds: int) -> dict[str, Side]:
    """By type. The run is one match in a pool of two, and `rounds` is its `match_length`."""
    batch = Batch([run])
    plan, columns = batch.plan, log_columns(batch.plan)
    log, programs = np.zeros((rounds, 2, columns)), plan.distinct_programs
    kernels = [
        _logging_kernel(a, b, plan.options, columns) if a.key <= b.key else 0
        for a in programs
        for b in programs
    ]
    batch.store.set("pair_kernels", kernels)
    batch.store.set("transcript", log)
    batch.advance(1)
    sides, names = {}, list(run.experiment.agents)
    for agent, name in enumerate(batch.agents(0)["type"]):
        sizes = _table_sizes(plan.programs[names.index(name)].layout)
        tables = np.split(log[:, agent, _STEP_COLUMNS:], np.cumsum(list(sizes.values())), axis=1)
        roles, states, actions = log[:, agent, :_STEP_COLUMNS].astype(int).T
        sides[name] = Side(roles, states, actions, dict(zip(sizes, tables, strict=False)))
    return sides


@cache
def _logging_kernel(a: Program, b: Program, options: KernelOptions, columns: int) -> int:
    return compile_for_batch(_LoggingKernel((a, b), options, columns), 1)


def _table_sizes(layout: Layout) -> dict[str, int]:
    return {name: max(layout.fields[name].cells, 1) for name in layout.tables}


class _Watched:
    """A rule, with a function that hears of each step that it learns from."""

    def __init__(self, rule: Agent, hear: Callable[[Step], None]) -> None:
        self.rule, self._hear = rule, hear

    def __getattr__(self, name: str) -> Any:
        return getattr(self.rule, name)

    def learn(self, me: Any, step: Step) -> None:
        self._hear(step)
        self.rule.learn(me, step)


class _LoggingKernel(PairKernel):
    def __init__(self, programs: tuple[Program, Program], options: KernelOptions, columns: int) -> None:
        self._log = Memory("transcript", 2 * columns)
        super().__init__(programs, options)

    def _play_match(self) -> None:
        self._round = self.variable(0)
        for player in self.players:
            player.rule = _Watched(player.rule, lambda step, player=player: self._note(player, step))  # type: ignore[assignment, misc]
        super()._play_match()

    def _entry(self, player: Player, column: Any) -> Value:
        return self._log.place(DOUBLE, 2 * self._round + player.row, 0, column)

    def _note(self, player: Player, step: Step) -> None:
        """At once, since a step is made of variables that the round is about to change."""
        seen = player.role, step.state, step.action
        self.write((self._entry(player, column), value) for column, value in enumerate(seen))

    def _play_round(self, *arguments: Any, **named: Any) -> None:
        super()._play_round(*arguments, **named)
        for player in self.players:
            first = _STEP_COLUMNS
            for name, cells in _table_sizes(player.program.layout).items():
                table = player.agent.read(name)
                with self.loop(cells) as cell:
                    self.write([(self._entry(player, first + cell), at(table, cell))])
                first += cells
        self.write([(self._round, self._round + 1)])
