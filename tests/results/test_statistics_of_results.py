import numpy as np
import pytest
from scipy import stats

import coopsim as cs
from coopsim.results.extents import Extent, TableIndex
from coopsim.results.records import RunRows, StoredCell
from coopsim.results.spans import Span


def results_of(*cells):
    """Each cell is its settings and its replicates' payoffs, with None for a run that is missing."""
    stored = [
        StoredCell(str(n), settings, len(values), ["payoff"], False, bounds={})
        for n, (settings, values) in enumerate(cells)
    ]
    index = TableIndex()
    for number, (_, values) in enumerate(cells):
        for replicate, value in enumerate(values):
            if value is not None:
                rows = RunRows(np.array([1]), {"measures": np.array([[value]], float)})
                index.add(Extent.in_memory(Span(str(number), replicate, replicate + 1), rows))
    return cs.Results(stored, index.runs, {"replicates": index}, {}, None, None)


def interval(values):
    test = stats.ttest_1samp(values, 0).confidence_interval()
    return pytest.approx([np.mean(values), test.low, test.high])


def test_the_summary_has_t_intervals_over_the_values_that_exist():
    rows = [[1, 2, 4, 8], [1, np.nan, 4], [3], [None, None], [2, 2]]
    summary = results_of(*(({"x": x}, values) for x, values in enumerate(rows))).summary
    assert list(summary) == ["x", "payoff", "payoff_low", "payoff_high"]
    values = summary.to_numpy()[:, 1:]
    assert values[0] == interval([1, 2, 4, 8])
    assert values[1] == interval([1, 4])
    np.testing.assert_array_equal(values[2:], [[3, np.nan, np.nan], [np.nan] * 3, [2, 2, 2]])


def test_results_without_axes_or_runs_still_have_a_row():
    results = results_of(({}, [None]))
    assert results.summary.shape == (1, 3)
    assert results.missing.to_dict("list") == {"replicate": [0]}


GRID = [
    ({"learning": "on", "noise": 0.1}, [10, 21, 33, 40]),
    ({"learning": "on", "noise": 0.0}, [5, 6, 9, 1]),
    ({"learning": "off", "noise": 0.1}, [9, 19, 30, None]),
    ({"learning": "off", "noise": 0.0}, [5, 7, 7, 0]),
]


def test_differences_are_paired_by_replicate_and_by_the_other_axes():
    table = results_of(*GRID).compare({"learning": "on"}, {"learning": "off"})
    assert table.noise.tolist() == [0.1, 0.0]
    assert table.to_numpy()[0, 1:] == interval([1, 2, 3])
    assert table.to_numpy()[1, 1:] == interval([0, -1, 2, 1])


def test_two_cells_are_compared_by_number():
    assert results_of(*GRID).compare(1, 0, ["payoff"]).to_numpy()[0] == interval([-5, -15, -24, -39])


def test_a_case_with_its_own_sweep_is_compared_with_one_without():
    results = results_of(
        ({"case": "swept", "rate": 1}, [1, 2]),
        ({"case": "swept", "rate": 2}, [4, 8]),
        ({"case": "base", "rate": None}, [1, 1]),
    )
    table = results.compare({"case": "swept"}, {"case": "base"})
    assert table[["rate", "payoff"]].to_numpy().tolist() == [[1, 0.5], [2, 5]]
    assert results.select({"rate": None}).summary.case.tolist() == ["base"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (({"lerning": "on"}, {"learning": "off"}), "no axis 'lerning'"),
        (({"learning": "on"}, {"learning": "of"}), "no cell has"),
        (({"learning": "on"}, {"noise": 0}), "must also give a value"),
        ((0, 4), "no cell 4"),
        ((0, 1, ["pay"]), "no measure 'pay'"),
    ],
)
def test_a_mistaken_comparison_is_refused(arguments, message):
    with pytest.raises(cs.ExperimentError, match=message):
        results_of(*GRID).compare(*arguments)
