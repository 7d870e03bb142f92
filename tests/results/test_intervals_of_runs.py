"""The intervals of real runs: in the summary, in figures, and in folders."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import coopsim as cs
from coopsim.results import to_csv
from coopsim.results.fixation import limits_of
from coopsim.results.intervals import interval
from coopsim.results.statistics import samples_of
from coopsim.viz.courses import read_bands

EXACT_BOUND = 1 - 0.025 ** (1 / 10)


def drift(**changes):
    """The true mean of c.share is 0.1 in every generation."""
    values = {
        "population": cs.Pool(size=20),
        "match": cs.Match(rounds=1),
        "agents": {
            "c": cs.FixedStrategy(strategy="cooperator", count=2),
            "d": cs.FixedStrategy(strategy="defector"),
        },
        "evolution": cs.Fermi(selection_strength=0),
    }
    return cs.Experiment(**values | {"generations": 400, "seed": 1} | changes)


def test_runs_that_all_fix_on_one_type_leave_room_for_the_other(tmp_path):
    results = cs.run(drift(evolution=cs.Fermi(selection_strength=10)), out=tmp_path)
    assert (results.replicates["c.share"] == 0).all()
    row = results.summary.iloc[0]
    assert (row["c.share_low"], row["c.share_high"]) == pytest.approx((0, EXACT_BOUND))
    assert row.payoff_high >= 1 + 2 * EXACT_BOUND - 1e-9 and row["innate.CDCD_high"] == 0
    pd.testing.assert_frame_equal(cs.load(tmp_path).summary, results.summary)
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "[0.000,\N{NO-BREAK SPACE}0.308]" in report
    (low, high) = read_bands(results, ["c.share"])[0][..., 0]
    assert (low[0], high[0], low[-1], high[-1]) == pytest.approx((0.1, 0.1, 0, EXACT_BOUND))


@pytest.mark.parametrize("generations", [40, 400])
def test_drift_is_covered(generations):
    """After 40 generations many runs have yet to fixate."""
    results = cs.run(
        drift(generations=generations, replicates=4000, output={"agents": False, "series": False})
    )
    cells = [results.stored_cell(0)] * 400
    samples = samples_of(results.replicates[results.measures], np.arange(4000) // 10, 400)
    low, high = interval(samples, limits_of(samples, cells, results.measures))
    for measure in ("c.share", "cooperation", "innate.CCCC"):
        place = results.measures.index(measure)
        assert np.mean((low[:, place] <= 0.1) & (high[:, place] >= 0.1)) >= 0.93


def test_a_round_robin_does_not_take_agreement_for_certainty():
    rare = cs.FixedStrategy(strategy=1e-6)
    table = cs.round_robin({"rare": rare, "cheat": "defector"}, replicates=10, seed=1)
    assert table.loc["cheat", "rare"] == table.low.loc["cheat", "rare"] == 1
    assert table.high.loc["cheat", "rare"] == pytest.approx(1 + 4 * EXACT_BOUND)
    assert table.low.loc["cheat", "cheat"] == table.high.loc["cheat", "cheat"] == 1
    assert table.ranking.payoff_high["cheat"] == pytest.approx(1 + 2 * EXACT_BOUND)


def test_a_format_1_folder_keeps_its_stored_means_and_intervals(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "format_1", tmp_path / "results")
    shutil.rmtree(folder / "unfinished")  # summary.csv was written before that run was added
    results = cs.load(folder)
    assert to_csv(results.summary).splitlines() == (folder / "summary.csv").read_text().splitlines()
    assert results.compare(0, 1).cooperation_low[0] < -1
