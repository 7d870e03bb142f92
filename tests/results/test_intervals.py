"""How often the intervals cover the true mean."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import coopsim as cs
from coopsim.results.records import StoredCell
from coopsim.results.spans import RunSet

SHARES = np.linspace(0.001, 0.999, 999)
MEASURES = ["c.share", "c.payoff", "innate.CCCC", "c.rate"]
BOUNDS = {"payoff": [0, 5], "c.payoff": [0, 5], "c.rate": [0, 1]}


def results_of(values, measures=MEASURES, **fields):
    """`values` go by cell, replicate and measure."""
    values = np.asarray(values, float)
    cells = [
        StoredCell(str(n), {"n": n}, values.shape[1], measures, False, bounds=BOUNDS, **fields)
        for n in range(len(values))
    ]
    results = cs.Results(cells, RunSet(cell.runs for cell in cells), {}, {}, None, None)
    rows = pd.MultiIndex.from_product(map(range, values.shape[:2]), names=["n", "replicate"])
    results.replicates = pd.DataFrame(values.reshape(len(rows), -1), rows, measures).reset_index()
    return results


def following(shares):
    """The payoff scatters a little around what each outcome pays, and a gene takes no notice."""
    draw = np.random.default_rng(1)
    payoffs = 1.1 + 1.8 * shares + draw.normal(0, 0.003, shares.shape)
    return np.stack([shares, payoffs, shares, draw.normal(0.5, 0.01, shares.shape)], axis=-1)


def ends(table, measure):
    return table[f"{measure}_low"].to_numpy()[:, None], table[f"{measure}_high"].to_numpy()[:, None]


def covers(table, measure, truth):
    low, high = ends(table, measure)
    return (low <= truth) & (truth <= high)


def t_ends(values):
    found = stats.ttest_1samp(values, 0, axis=1).confidence_interval()
    return found.low[:, None], found.high[:, None]


@pytest.mark.parametrize("runs", [2, 3, 5, 8, 10, 30, 100])
def test_runs_that_fixate_are_covered_at_every_share(runs):
    fixed = np.arange(runs + 1)[:, None]
    values = following(1.0 * (np.arange(runs) < fixed))
    summary, chances = results_of(values).summary, stats.binom.pmf(fixed, runs, SHARES)
    for measure, truth in (("c.share", SHARES), ("innate.CCCC", SHARES), ("c.payoff", 1.1 + 1.8 * SHARES)):
        assert (chances * covers(summary, measure, truth)).sum(axis=0).min() >= 0.95
    exact = [stats.binomtest(count, runs).proportion_ci() for count in range(runs + 1)]
    np.testing.assert_allclose(np.hstack(ends(summary, "c.share")), exact, atol=1e-9)
    assert summary["c.payoff_low"].min() >= 0 and summary["c.payoff_high"].max() <= 5
    np.testing.assert_allclose(ends(summary, "c.rate"), np.clip(t_ends(values[..., 3]), 0, 1))


@pytest.mark.parametrize("runs", [3, 10, 30])
@pytest.mark.parametrize("unfixed", [0.1, 0.4])
@pytest.mark.parametrize("chance", [0.05, 0.2, 0.5])
def test_so_are_runs_of_which_only_most_fixate(runs, unfixed, chance):
    draw, shape = np.random.default_rng(1), (1000, runs)
    shares = np.where(draw.random(shape) < unfixed, draw.beta(1, 4, shape), draw.random(shape) < chance)
    summary, truth = results_of(following(shares)).summary, unfixed * 0.2 + (1 - unfixed) * chance
    assert covers(summary, "c.share", truth).mean() >= 0.93
    assert covers(summary, "c.payoff", 1.1 + 1.8 * truth).mean() >= 0.93


@pytest.mark.parametrize("runs", [2, 5, 10])
def test_so_are_differences_between_runs_that_fixate(runs):
    counts = np.array([(up, down) for up in range(runs + 1) for down in range(runs + 1 - up)])
    order = np.arange(runs)
    sides = [[order < up, order >= runs - down] for up, down in counts]
    results = results_of(following(np.reshape(sides, (-1, runs)) * 1.0))
    table = pd.concat(results.compare(2 * n, 2 * n + 1) for n in range(len(counts)))
    outcomes = np.column_stack([counts, runs - counts.sum(axis=1)])
    for up, down in [(a, b) for a in range(1, 50) for b in range(0, 50 - a, 2)]:
        chances = stats.multinomial.pmf(outcomes, runs, [up / 50, down / 50, 1 - (up + down) / 50])
        for measure, scale in (("c.share", 1), ("c.payoff", 1.8)):
            assert chances @ covers(table, measure, scale * (up - down) / 50) >= 0.95
    assert table["c.share_low"].min() >= -1 and table["c.share_high"].max() <= 1


def test_the_beta_distribution_stands_in_well_for_the_random_weights():
    draw = np.random.default_rng(1)
    shares = np.where(draw.random((20, 10)) < 0.4, draw.random((20, 10)), draw.random((20, 10)) < 0.2)
    weights = draw.dirichlet(np.ones(11), 20_000).T
    drawn = [
        np.quantile(np.insert(shares, 0, bound, axis=1) @ weights, tail, axis=1, keepdims=True)
        for bound, tail in ((0, 0.025), (1, 0.975))
    ]
    np.testing.assert_allclose(ends(results_of(following(shares)).summary, "c.share"), drawn, atol=0.02)


@pytest.mark.parametrize("runs", [4, 10, 30])
@pytest.mark.parametrize(("mean", "deviation"), [(0.5, 0.05), (0.02, 0.002)])
def test_well_behaved_measures_keep_students_t(runs, mean, deviation):
    values = following(np.random.default_rng(1).normal(mean, deviation, (200, runs)))
    results = results_of(values)
    for place, measure in enumerate(MEASURES):
        np.testing.assert_allclose(ends(results.summary, measure), t_ends(values[..., place]))
        gaps = values[:1, :, place] - values[1:2, :, place]
        np.testing.assert_allclose(ends(results.compare(0, 1), measure), t_ends(gaps))


def test_only_the_experiment_proves_a_constant():
    values = np.tile([0.3, 2.0, 0.0, 0.5], (2, 10, 1))
    proven, unproven = results_of(values, constants=MEASURES), results_of(values)
    for measure in MEASURES:
        assert np.ptp(ends(proven.summary, measure)) < 1e-12
        assert np.ptp(ends(proven.compare(0, 1), measure)) < 1e-12
        assert np.ptp(ends(unproven.summary, measure)) > 0.3
        assert np.ptp(ends(unproven.compare(0, 1), measure)) > 0.3
        assert np.ptp(ends(unproven.compare(0, 0), measure)) == 0


@pytest.mark.parametrize(
    ("sign", "fields", "is_wide"),
    [
        ("action.defect", {}, True),
        ("action.defect", {"constants": ["action.defect"]}, False),
        ("innate.DDDD", {"strategies_evolve": True}, True),
        ("innate.DDDD", {}, False),
        ("learned.DDDD", {"strategies_evolve": True}, False),
    ],
)
def test_the_payoff_follows_an_action_or_an_evolving_strategy_that_takes_over(sign, fields, is_wide):
    values = np.column_stack([np.ones(10), np.linspace(1.01, 1.02, 10)])
    summary = results_of([values], [sign, "payoff"], **fields).summary
    assert (summary.payoff_high[0] > 2) == is_wide


def test_a_bound_that_runs_pass_does_not_cut_the_interval():
    values = np.linspace(4.9, 5.1, 10)[None]
    np.testing.assert_allclose(ends(results_of(values, ["payoff"]).summary, "payoff"), t_ends(values))
