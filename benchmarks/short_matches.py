"""Learners in one-round matches and in groups

The main job with matches of one round, beside `benchmarks/sarsa_baseline.c` built for one round. Births,
deaths and measures are then as much work as the matches. In the pool, 1,000 SARSA learners each play four
matches a generation, and nobody dies.

Public goods is the main job with a group for each node, beside the main job itself. A group's round counts as
half its members.
"""

from collections.abc import Iterator

import coopsim as cs
from benchmarks import c_program
from benchmarks.figures import Figure, checked, yardstick
from benchmarks.models import main_model
from benchmarks.timing import Effort, rounds_in, timed_run

UNIT = "rounds/s"


def measure(effort: Effort) -> Iterator[Figure]:
    def ours(name: str, experiment: cs.Experiment, against: str = "", target: float | None = None) -> Figure:
        seconds, results = timed_run(experiment, effort.repeats())
        payoff = float(results.series["payoff"].mean())
        return Figure(name, rounds_in(experiment) / seconds, UNIT, against, target, outcome=payoff)

    def in_c() -> tuple[float, float]:
        rate, payoff = c_program.best_line(
            "sarsa_baseline", [400, generations], effort.repeats(), defines=["ROUNDS=1"]
        )
        return rate, payoff

    generations, one_round = effort.amount(2000), cs.Match(rounds=1, noise=0.01)
    c = yardstick("One round, in C", UNIT, in_c)
    yield c
    on_network = ours("One round", main_model(match=one_round, generations=generations), c.name)
    yield checked(on_network, c, "payoff", 0.3)
    pool = {"population": cs.Pool(size=1000), "agents": {"learner": cs.Sarsa()}, "evolution": None}
    in_pool = main_model(match=cs.Match(rounds=1), generations=generations, replicates=4, **pool)
    yield ours("One round, in a pool", in_pool, on_network.name)

    generations = effort.amount(200)
    pairs = ours("Pairs, 100 rounds", main_model(generations=generations))
    yield pairs
    yield ours(
        "Public goods, 100 rounds",
        main_model(game=cs.PublicGoods(), generations=generations),
        pairs.name,
        0.5,
    )
