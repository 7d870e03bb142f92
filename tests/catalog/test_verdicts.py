import math

import pandas as pd
import pytest

import coopsim as cs
from coopsim.catalog.verdicts import (
    Check,
    Claim,
    above,
    below,
    checks,
    claims_table,
    died_out,
    exact,
    near,
    sampled,
)
from coopsim.results.intervals import Limits


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (1.1, 1.9, "holds"),
        (1.0, 2.0, "holds"),
        (0.9, 1.9, "unresolved"),
        (1.1, 2.1, "unresolved"),
        (0.0, 3.0, "unresolved"),
        (0.1, 0.9, "differs"),
        (2.1, 2.9, "differs"),
        (math.nan, math.nan, "unresolved"),
    ],
)
def test_the_interval_decides_and_not_the_mean(low, high, verdict):
    assert Check("x", 1.5, low, high, *near(1.5, 0.5)).verdict == verdict


def test_no_difference_is_neither_above_nor_below_zero():
    assert exact(0, above(0), "x").verdict == exact(0, below(0), "x").verdict == "differs"


def test_a_claim_is_as_good_as_its_worst_check_and_shows_it():
    holds, unresolved = exact(1, above(0), "fine"), Check("wide", -9, -20, 2, *above(0))
    differs, further = exact(-1, above(0), "wrong"), exact(-2, above(0), "worst")
    groups = ([holds, holds], [holds, unresolved], [unresolved, differs, further, holds])
    table = claims_table(Claim("c", "", "", group) for group in groups)
    assert table[["verdict", "measured", "ours", "interval", "checks"]].to_numpy().tolist() == [
        ["holds", "fine", 1, "[1, 1]", "2 of 2 hold"],
        ["unresolved", "wide", -9, "[-20, 2]", "1 of 2 hold"],
        ["differs", "worst", -2, "[-2, -2]", "1 of 4 hold"],
    ]


def test_a_sample_gets_a_t_interval():
    check = sampled(pd.Series([1, 2, 3]), Limits.between(-100, 100), above(0), "x")
    assert (check.value, check.high - check.value) == pytest.approx((2, 4.302653 / math.sqrt(3)))


def test_an_extinction_is_a_count_of_runs_with_its_exact_bound():
    results = cs.run(
        cs.Experiment(
            population=cs.Lattice(width=4, height=4),
            match=cs.Match(rounds=1),
            agents={name: cs.FixedStrategy(strategy=name) for name in ("cooperator", "defector")},
            evolution=cs.Fermi(selection_strength=10),
            replicates=5,
            seed=1,
        )
    )
    gone, alive = (died_out(results, name, "here") for name in ("cooperator", "defector"))
    assert gone.measured.startswith("all 5 runs died out here") and gone.verdict == "holds"
    assert (gone.value, gone.low, gone.high) == pytest.approx((0, 0, 1 - 0.025 ** (1 / 5)))
    assert alive.measured.startswith("0 of 5 runs died out") and alive.verdict == "differs"


def test_a_claim_cannot_hold_for_want_of_checks():
    with pytest.raises(ValueError, match="no checks"):
        Claim("c", "", "", [])
    with pytest.raises(ValueError, match="no row"):
        checks(pd.DataFrame(), "payoff", above(0), "payoff")
