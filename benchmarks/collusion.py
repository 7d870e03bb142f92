"""Algorithmic collusion, beside C

The catalog's `algorithmic-collusion`: two Q-learners with 15 prices, played until they converge.
`benchmarks/collusion_baseline.c` is that model on one thread. It keeps each state's greedy price, and
searches a row only when that price's value falls. It plays 64 runs, and single runs scatter by 0.11 in profit
gain, so only the 64 replicates are checked against it.
"""

from collections.abc import Iterator

from benchmarks import c_program
from benchmarks.figures import Figure, checked, yardstick
from benchmarks.timing import Effort, timed_run
from coopsim import catalog

UNIT = "rounds/s"
SCATTER = 0.11


def measure(effort: Effort) -> Iterator[Figure]:
    entry, runs = catalog.find("algorithmic-collusion"), effort.amount(64)

    def in_c() -> tuple[float, float]:
        rate, gain = c_program.best_line("collusion_baseline", [runs], effort.repeats(2))
        return rate, gain

    c = yardstick("C", UNIT, in_c)
    yield c

    def ours(name: str, replicates: int, target: float) -> Figure:
        experiment = entry.experiment().with_settings({"replicates": replicates})
        seconds, results = timed_run(experiment, effort.repeats())
        cycles = entry.function("tables")(results)["cycles"]
        return Figure(
            name, cycles.rounds.sum() / seconds, UNIT, c.name, target, outcome=cycles.profit_gain.mean()
        )

    yield ours("1 replicate", 1, 0.7)
    # Three standard errors of the difference between two means.
    yield checked(ours("64 replicates", runs, 3), c, "profit gain", 3 * SCATTER * (2 / runs) ** 0.5)
