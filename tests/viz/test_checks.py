import numpy as np
import pytest
from scipy.signal import lfilter
from viz.examples import imitators, played

import coopsim as cs
from coopsim.viz.report.checks import LEAST_DRIFT, LEAST_GAP, LEVEL, Checks
from coopsim.viz.report.drift import drift, stretch_count
from coopsim.viz.report.splits import outcomes
from coopsim.viz.settings import CellSettings

MEASURES = 5


def stationary(runs, series, memory, level):
    """Stretches of 48 generations with deviation 0.1, whose correlation falls by e in `memory`."""
    keeps = np.exp(-1 / memory)
    shocks = np.random.default_rng(1).normal(0, 0.1, (48, runs, series))
    shocks[1:] *= np.sqrt(1 - keeps**2)
    values = lfilter([1], [1, -keeps], shocks, axis=0)
    return values.reshape(stretch_count(level), -1, runs, series).mean(axis=1).transpose(1, 0, 2)


def false_drifts(cells, runs, memory, series):
    """The number expected in one report."""
    level = LEVEL / (cells * MEASURES)
    return (
        np.mean(np.abs(drift(stationary(runs, series, memory, level), level)) > LEAST_DRIFT)
        * cells
        * MEASURES
    )


def flags_of(experiment):
    results = played(experiment)
    return {
        (flag.kind, flag.cell, flag.measure): flag.text
        for flag in Checks(results, CellSettings(results)).flags
    }


@pytest.mark.parametrize("runs", [1, 3, 8, 10])
@pytest.mark.parametrize("memory", [0.5, 5, 48])
def test_a_stationary_measure_is_rarely_flagged(runs, memory):
    assert false_drifts(1, runs, memory, 5000) < 0.05


@pytest.mark.slow
@pytest.mark.parametrize("runs", [1, 3, 8, 10])
@pytest.mark.parametrize("memory", [0.5, 5, 48])
def test_nor_is_it_among_500_cells(runs, memory):
    expected = false_drifts(500, runs, memory, 100_000)
    print(f"{runs} runs, memory {memory}: {false_drifts(1, runs, memory, 100_000):.3f} and {expected:.2f}")
    assert expected < (1 if runs in (1, 8) else 0.25)


@pytest.mark.parametrize(("runs", "rise"), [(1, 3), (3, 1), (10, 0.3)])
def test_a_trend_is_found_and_sized(runs, rise):
    level = LEVEL / MEASURES
    stretches = stationary(runs, 500, 0.5, level)
    found = drift(stretches - rise * np.arange(12)[:, None] / 12, level)
    assert np.mean(found != 0) > 0.9
    assert found[found != 0].mean() == pytest.approx(-rise, rel=0.02)


@pytest.mark.parametrize("runs", [4, 8, 10, 30, 200])
@pytest.mark.parametrize(
    ("shape", "most"), [("standard_normal", 0.01), ("random", 0.01), ("exponential", 0.04)]
)
def test_one_outcome_is_rarely_taken_for_two(runs, shape, most):
    samples = 0.2 * getattr(np.random.default_rng(1), shape)(size=(1000, runs))
    assert np.mean([len(outcomes(sample, LEVEL / MEASURES, LEAST_GAP)) > 1 for sample in samples]) < most


@pytest.mark.parametrize(
    ("means", "sizes"),
    [
        ([0, 1, 0, 1], [2, 2]),
        ([0.14, 0.15, 0.16, 0.17, 0.15, 0.79, 0.8, 0.82, 0.81, 0.83, np.nan], [5, 5]),
        ([0, 0.5, 1] * 4, [4, 4, 4]),
        ([0.5] * 9 + [1], [9, 1]),
        ([0.45, 0.5, 0.55] * 3 + [1], [10]),
        ([0.5, 0.51] * 5, [10]),
        ([0.3] * 10, [10]),
    ],
)
def test_outcomes(means, sizes):
    assert [len(group) for group in outcomes(np.array(means, float), LEVEL / MEASURES, LEAST_GAP)] == sizes


@pytest.mark.parametrize("cells", [1, 500])
@pytest.mark.parametrize("apart", [1, 2, 3, 4])
def test_a_plain_split_of_eight_runs_is_seen(cells, apart):
    """Two outcomes, 50 deviations apart."""
    samples = np.random.default_rng(1).normal(0, 0.01, (200, 8)) + 0.5 * (np.arange(8) < apart)
    found = [outcomes(sample, LEVEL / (cells * MEASURES), LEAST_GAP) for sample in samples]
    assert np.mean([list(map(len, groups)) == [8 - apart, apart] for groups in found]) > 0.95


@pytest.mark.parametrize("cells", [1, 500])
def test_a_rise_in_all_eight_runs_is_seen_however_unequal(cells):
    level = LEVEL / (cells * MEASURES)
    rises = np.array([0.03, 0.04, 0.05, 0.06, 0.08, 0.1, 0.3, 0.6])[:, None, None]
    time = np.linspace(0, 1, stretch_count(level))[:, None]
    stretches = rises * time + np.random.default_rng(1).normal(0, 0.02, (8, len(time), 200))
    assert np.mean(drift(stretches, level) > LEAST_DRIFT) > 0.95


def test_runs_that_fix_either_way_are_flagged_as_split():
    neutral = cs.Fermi(selection_strength=0)
    flags = flags_of(imitators(evolution=neutral, generations=1000, replicates=12))
    assert flags["split", 0, "cooperation"].startswith("is 0 in ")
    assert {kind for kind, _, _ in flags} == {"split"}


def test_only_the_cell_that_has_not_settled_is_flagged_as_drifting():
    flags = flags_of(
        imitators(
            population=cs.Lattice(width=20, height=20),
            game=cs.PrisonersDilemma(T=1.5, R=1, P=0.5, S=0),
            cases={"length": {"enough": {"generations": 400}, "short": {"generations": 12, "burn_in": 0}}},
            replicates=6,
        )
    )
    assert flags["drift", 1, "cooperation"].startswith("falls by 0.")
    assert {cell for _, cell, _ in flags} == {1}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("runs", "shape", "most"),
    [
        *((runs, "standard_normal", 0.25) for runs in (8, 10, 30)),
        (8, "exponential", 5),  # one run in eight lies that far out with a chance near 1 in 1,000
        *((runs, "exponential", 1) for runs in (10, 30)),
    ],
)
def test_nor_is_it_taken_for_two_among_500_cells(runs, shape, most):
    samples = 0.2 * getattr(np.random.default_rng(1), shape)(size=(25_000, runs))
    one, many = (
        np.mean([len(outcomes(sample, LEVEL / tests, LEAST_GAP)) > 1 for sample in samples]) * tests
        for tests in (MEASURES, 500 * MEASURES)
    )
    print(f"{runs} runs, {shape}: {one:.3f} and {many:.2f}")
    assert many < most
