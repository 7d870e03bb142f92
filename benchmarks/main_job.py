"""Learning and evolution, beside C

400 SARSA agents with heritable initial values, learning rate and discount play 100-round matches, with noise
0.01 and epsilon 0.1, on a small world of degree 6. A fifth are replaced in each of 2,000 generations.
`benchmarks/sarsa_baseline.c` is that model on one thread, without branches in its round loop or vectorising
by hand, built with `cc -O3 -march=native`. It records one mean; coopsim records every measure in every
generation. The C program plays a single run, and runs scatter, so the check of payoffs is loose.

`ono-ishizuka` is the catalog's experiment under its literal reading, with 10 replicates, timed once.
"""

from collections.abc import Iterator

from benchmarks import c_program
from benchmarks.figures import Figure, checked, yardstick
from benchmarks.machine import has_avx512, two_core_target
from benchmarks.models import main_model
from benchmarks.timing import Effort, rounds_in, timed_run
from coopsim import catalog

UNIT = "rounds/s"


def measure(effort: Effort) -> Iterator[Figure]:
    generations = effort.amount(2000)
    c = yardstick("C", UNIT, lambda: c_program.rate_and_payoff(400, generations, effort.repeats()))
    yield c

    def ours(name: str, replicates: int, workers: int, against: Figure, target: float | None) -> Figure:
        experiment = main_model(generations=generations, replicates=replicates)
        seconds, results = timed_run(experiment, effort.repeats(), workers)
        payoff = float(results.series["payoff"].mean())
        return Figure(name, rounds_in(experiment) / seconds, UNIT, against.name, target, outcome=payoff)

    one_worker = ours("16 replicates", 16, 1, c, 7 if has_avx512() else 4)
    yield checked(one_worker, c, "payoff", 0.3)
    yield ours("1 replicate", 1, 1, c, 3 if has_avx512() else 2)
    two_workers = ours("16 replicates, two workers", 16, 2, one_worker, two_core_target(1.8))
    yield two_workers

    paper = catalog.find("ono-ishizuka").experiment().with_settings({"cases.reading.closest": False})
    if effort.quick:
        paper = paper.with_settings({"generations": 20, "burn_in": 10})
    seconds, _ = timed_run(paper, workers=2)
    rate, note = rounds_in(paper) / seconds, f"{seconds:.0f} s in all"
    yield Figure("`ono-ishizuka`, two workers", rate, UNIT, two_workers.name, at_least=0.8, note=note)
