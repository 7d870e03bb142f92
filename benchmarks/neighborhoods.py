"""Learners with one move for all, beside C

Q-learners on a lattice see their own move and how many neighbours cooperated. The yardstick is
`benchmarks/learning_baseline.c`, which describes the model. Its clock leaves out its setup. coopsim is timed
over all of `cs.run`, with one replicate on one core, a generation of 100 rounds and no table of agents. Both
must agree on cooperation in the second half.
"""

from collections.abc import Iterator

import coopsim as cs
from benchmarks import c_program
from benchmarks.figures import Figure, checked, yardstick
from benchmarks.timing import Effort, timed_run

UNIT = "updates/s"
ROUNDS = 100


def model(side: int, generations: int, rounds: int = ROUNDS) -> cs.Experiment:
    learner = cs.QLearning(observes=["own.move", "neighbors.cooperating"], epsilon=0.02, ties="first")
    return cs.Experiment(
        game=cs.PrisonersDilemma(T=1.02, R=1, P=0, S=0),
        match=cs.Match(moves="one_for_all", rounds=rounds, initial_state="random"),
        population=cs.Lattice(width=side, height=side),
        agents={"learner": learner},
        output={"agents": False},
        generations=generations,
        replicates=1,
        seed=1,
    )


def compare(side: int, generations: int, rounds: int, repeats: int) -> Iterator[Figure]:
    def in_c() -> tuple[float, float]:
        rate, cooperation = c_program.best_line("learning_baseline", [side, generations * rounds], repeats)
        return rate, cooperation

    name = f"Q-learners, one move for all, side {side:,}"
    c = yardstick(f"{name}, in C", UNIT, in_c)
    seconds, results = timed_run(model(side, generations, rounds), repeats)
    rate, cooperation = side**2 * generations * rounds / seconds, float(results.summary.cooperation[0])
    yield from (c, checked(Figure(name, rate, UNIT, c.name, 1, outcome=cooperation), c, "cooperation", 0.03))


def measure(effort: Effort) -> Iterator[Figure]:
    for side, generations in ((100, 20), (400, 20), (2000, 2)):
        yield from compare(side, generations, effort.amount(ROUNDS), effort.repeats(3 if side == 100 else 1))
