"""The ten claims of the paper's section 4.3."""

import math
from collections.abc import Iterator
from itertools import pairwise

import pandas as pd

from coopsim.catalog.verdicts import Check, Claim, above, below, checks, near, sampled
from coopsim.public_results import Results
from coopsim.results.intervals import Limits

NOISE, REWIRING = "match.noise", "population.rewiring"
ON, OFF = {"learning": "on"}, {"learning": "off"}
RATE, DISCOUNT, CHANGE = "learner.learning_rate", "learner.discount", "action_change_rate"
NAMES = {RATE: "learning rate", DISCOUNT: "discount", CHANGE: "action change rate"}

# "About" is a tenth of the scale: from P = 1 to R = 3 for payoffs, and from 0 to 1 for the rest.
ABOUT_PAYOFF, ABOUT = 0.2, 0.1
ALMOST_CONSTANT = 0.4  # the paper's words for the band from 2.0 to 2.4
NO_RISE = (-math.inf, 0.05)  # a curve that falls may be level for a step, to within what a figure shows

SHORT_CLAIMS = (
    "1. Pool, no learning: 3, then falling",
    "2. Pool, learning: flat, crossing at 0.01",
    "3. Network: no learning wins",
    "4. Network, learning: 2.0 to 2.4",
    "5. More rewiring, lower payoff",
    "6. Action change rate 0.3",
    "7. Pool: rate 0.4, discount 0.4",
    "8. Network: rate 0.2, discount 0.7",
    "9. Noise 0.1: rate up, discount down",
    "10. Network, no learning: falls, separates",
)

AT_NOISE = " at noise {0[match.noise]:g}"
AT_REWIRING = ", rewiring {0[population.rewiring]:g}"

Payoffs = tuple[pd.Series, Limits]
"""A value for each replicate, and their limits."""


def claims(reading: Results) -> list[Claim]:
    pool, network = (reading.select({"structure": name}) for name in ("pool", "network"))
    small_world = network.select(ON | {REWIRING: 0.1})
    return [
        *_payoff_in_the_pool(pool),
        *_payoff_on_networks(network),
        *_what_evolves(pool.select(ON), small_world),
        _noise_on_networks(network.select(OFF)),
    ]


def _payoff_in_the_pool(pool: Results) -> Iterator[Claim]:
    calm = pool.select(OFF | {NOISE: 0}).summary
    yield Claim(
        "1. Pool, no learning: payoff is about 3 without noise, and falls as noise grows",
        "about 3, then falling",
        "Within 0.2 of 3 at noise 0; lower at noise 0.1 than at 0; no step up in noise adds over 0.05.",
        [*checks(calm, "payoff", near(3, ABOUT_PAYOFF), "payoff at noise 0"), *_falls(pool.select(OFF), "")],
    )
    flat = [_change(pool.select(ON), 0, noise, "payoff", near(0, ALMOST_CONSTANT)) for noise in _levels(pool)]
    gain, measured = pool.compare(ON, OFF, ["payoff"]), "payoff with learning minus without" + AT_NOISE
    yield Claim(
        "2. Pool, learning: payoff is nearly flat in noise, and overtakes no learning near noise 0.01",
        "almost constant; crossing near 0.01",
        "Within 0.4 of its value at noise 0, at every noise; below no learning at each noise under 0.01, and "
        "above it at each noise over 0.01.",
        [
            *(check for [check] in flat[1:]),
            *checks(gain[gain[NOISE] < 0.01], "payoff", below(0), measured),
            *checks(gain[gain[NOISE] > 0.01], "payoff", above(0), measured),
        ],
    )


def _payoff_on_networks(network: Results) -> Iterator[Claim]:
    gain = network.compare(ON, OFF, ["payoff"])
    yield Claim(
        "3. Network: no learning beats learning at every noise",
        "all points higher",
        "Payoff with learning minus without is negative at every noise and rewiring.",
        checks(gain, "payoff", below(0), "payoff with learning minus without" + AT_NOISE + AT_REWIRING),
    )
    yield Claim(
        "4. Network, learning: payoff stays between 2.0 and 2.4",
        "2.0 to 2.4",
        "From 2.0 to 2.4 at every noise and rewiring.",
        checks(network.select(ON).summary, "payoff", (2.0, 2.4), "payoff" + AT_NOISE + AT_REWIRING),
    )
    levels = _levels(network, REWIRING)
    steps = [(levels[0], levels[-1], below(0)), *((*step, NO_RISE) for step in pairwise(levels))]
    lines = {
        (learning, rewiring): _mean_payoff(network.select({"learning": learning, REWIRING: rewiring}))
        for learning in ("on", "off")
        for rewiring in levels
    }
    yield Claim(
        "5. Network: more rewiring, lower payoff, with and without learning",
        "lower lines",
        "Averaged over noise, payoff is lower at the most rewiring than at the least, and no step up in "
        "rewiring raises it by over 0.05.",
        [
            sampled(
                *_minus(lines[learning, more], lines[learning, less]),
                needed,
                f"payoff at rewiring {more:g} minus at {less:g}, learning {learning}",
            )
            for learning in ("on", "off")
            for less, more, needed in steps
        ],
    )


def _what_evolves(pool: Results, small_world: Results) -> Iterator[Claim]:
    def about(table: pd.DataFrame, measure: str, value: float, where: str = "") -> list[Check]:
        return checks(table, measure, near(value, ABOUT), NAMES[measure] + AT_NOISE + where)

    yield Claim(
        "6. The action change rate is about 0.3 in both structures",
        "about 0.3",
        "Within 0.1 of 0.3 at every noise, in the pool and at rewiring 0.1.",
        [*about(pool.summary, CHANGE, 0.3, ", pool"), *about(small_world.summary, CHANGE, 0.3, ", network")],
    )
    calm = pool.summary[pool.summary[NOISE] < 0.01]
    yield Claim(
        "7. Pool: learning rate and discount are both about 0.4 at low noise",
        "0.4 and 0.4",
        "Each within 0.1 of 0.4 at every noise under 0.01.",
        [*about(calm, RATE, 0.4), *about(calm, DISCOUNT, 0.4)],
    )
    calm = small_world.summary[small_world.summary[NOISE] <= 0.01]
    yield Claim(
        "8. Network: learning rate is about 0.2 and discount about 0.7 at low noise",
        "0.2 and 0.7",
        "Each within 0.1 of its value at every noise up to 0.01, at rewiring 0.1.",
        [*about(calm, RATE, 0.2), *about(calm, DISCOUNT, 0.7)],
    )
    yield Claim(
        "9. At noise 0.1 the learning rate rises and the discount falls, in both structures",
        "up and down",
        "From noise 0.01 to 0.1 the learning rate's change is positive and the discount's negative, in the "
        "pool and at rewiring 0.1.",
        [
            check
            for results, where in ((pool, ", pool"), (small_world, ", network"))
            for measure, needed in ((RATE, above(0)), (DISCOUNT, below(0)))
            for check in _change(results, 0.01, 0.1, measure, needed, where)
        ],
    )


def _noise_on_networks(network: Results) -> Claim:
    levels = _levels(network, REWIRING)

    def gap(noise: float, rewirings: list[float]) -> Payoffs:
        first, second = (_mean_payoff(network.select({NOISE: noise, REWIRING: r})) for r in rewirings)
        return _minus(first, second)

    outer = [levels[0], levels[-1]]
    if gap(0.1, outer)[0].mean() < 0:
        outer.reverse()
    widening = _minus(gap(0.1, outer), gap(0, outer))
    return Claim(
        "10. Network, no learning: payoff falls steadily with noise, and the curves separate at 0.1",
        "monotonic; vary at 0.1",
        "At every rewiring, lower at noise 0.1 than at 0, and no step up in noise raises it by over 0.05. "
        "The gap between the least and the most rewiring is wider at noise 0.1 than at 0.",
        [
            *_falls(network, AT_REWIRING),
            sampled(*widening, above(0), "gap between the outer curves at noise 0.1 minus at 0"),
        ],
    )


def _falls(results: Results, where: str) -> list[Check]:
    levels = _levels(results)
    steps = [(levels[0], levels[-1], below(0)), *((*step, NO_RISE) for step in pairwise(levels))]
    return [
        check
        for less, more, needed in steps
        for check in _change(results, less, more, "payoff", needed, where)
    ]


def _change(
    results: Results, less: float, more: float, measure: str, needed: tuple[float, float], where: str = ""
) -> list[Check]:
    change = results.compare({NOISE: more}, {NOISE: less}, [measure])
    measured = f"{NAMES.get(measure, measure)} at noise {more:g} minus at {less:g}"
    return checks(change, measure, needed, measured + where)


def _mean_payoff(results: Results) -> Payoffs:
    """Over all the cells, in the replicates that they all have."""
    payoffs = results.replicates.groupby("replicate").payoff
    return payoffs.mean()[payoffs.size() == len(results.cells)], results.limits(["payoff"]).mean(axis=0)


def _minus(first: Payoffs, second: Payoffs) -> Payoffs:
    return (first[0] - second[0]).dropna(), first[1] - second[1]


def _levels(results: Results, axis: str = NOISE) -> list[float]:
    return sorted(set(results.cells[axis]))
