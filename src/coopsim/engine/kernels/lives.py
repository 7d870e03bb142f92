"""The kernels for one agent between matches: its birth, and the end of each generation."""

from contextlib import nullcontext
from typing import Any

from coopsim.agents.choice import greedy
from coopsim.engine.kernels.memories import HOME, LISTED, SETTINGS
from coopsim.engine.kernels.subject import Subject
from coopsim.engine.stages.structures import HIGHEST_PAYOFF, LOWEST_PAYOFF
from coopsim.lanes.expressions import at
from coopsim.lanes.kernel import Kernel
from coopsim.lanes.values import FLOAT, INT, where
from coopsim.tracing.inspection import is_users, place, plain
from coopsim.tracing.program import Program

VANISHED = 1e-30  # smaller values become zero before they can be denormal, which is slow
NOT_FINITE = "a learned value is no longer finite; lower the learning rate, the discount or the payoffs"


def _subject(program: Program) -> Subject:
    kernel = Kernel()
    agent = kernel.variable(LISTED)
    run = HOME.place(INT, agent)
    payoff_range = (SETTINGS.place(FLOAT, run, word) for word in (LOWEST_PAYOFF, HIGHEST_PAYOFF))
    return Subject(kernel, program.layout, agent, *payoff_range)


def _finish(subject: Subject) -> Kernel:
    subject.kernel.write(subject.changes())
    subject.kernel.write(subject.save())
    return subject.kernel


def birth_kernel(program: Program) -> Kernel:
    """Start every table afresh, except those that an heir keeps from its parent's row."""
    subject = _subject(program)
    inherited = {name: subject.read(name) for name in program.lasting("lineage")}
    subject.start(program.layout.tables)
    for name, kept in inherited.items():
        subject.assign(name, where(subject.read("_heir") != 0, kept, subject.read(name)))
    subject.assign("_innate", subject.read(program.layout.preferences))
    return _finish(subject)


def review_kernel(program: Program) -> Kernel:
    subject = _subject(program)
    subject.run(program.agent.end_generation)
    learned = [name for name in program.lasting("life", "lineage") if name in program.written]
    for name in learned:
        subject.assign(name, where(abs(subject.read(name)) < VANISHED, 0, subject.read(name)))
    subject.kernel.write(subject.changes())
    _compare_with_innate(subject, program, learned)
    return _finish(subject)


def _compare_with_innate(subject: Subject, program: Program, learned: list[str]) -> None:
    kernel, layout = subject.kernel, program.layout
    innate, now = (getattr(subject.me, name) for name in ("_innate", layout.preferences))
    changed, broken = kernel.variable(0), kernel.variable(False)
    with nullcontext() if layout.in_registers else kernel.loop(layout.states) as counter:
        for state in range(layout.states) if counter is None else [counter]:
            check: Any = 0.0
            for name in learned:
                for action in range(layout.actions):
                    value = at(subject.read(name), state * layout.actions + action)
                    check = check + (value - value)
            differs = greedy(innate[state]) != greedy(now[state])
            kernel.write([(changed, changed + differs), (broken, broken | (check != 0))])
    rule = plain(program.agent.learn)
    subject.fail(broken, NOT_FINITE + (place(rule.__code__) if is_users(rule.__module__) else ""))
    subject.assign("_changed", changed)
    strategies: Any = 0
    if program.is_memory_one:
        for table in (innate, now):
            for state in range(4) if layout.cooperates == 0 else reversed(range(4)):
                strategies = 2 * strategies + (greedy(table[state % layout.states]) != layout.cooperates)
    subject.assign("_strategies", strategies)
