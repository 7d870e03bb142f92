"""No generated run contradicts what its experiment was said to prove."""

import numpy as np
import pytest
from generated import RULES, SETUPS, draw_experiment, draw_setup

import coopsim as cs


def check(setup, rule, seed):
    experiment = draw_experiment(setup, rule, seed).with_settings({"replicates": 12})
    results = cs.run(experiment, progress=False, workers=1)
    cell, series = results.stored_cell(0), results.series
    spread = series.groupby("generation").std().fillna(0)
    for measure in cell.constants:
        assert spread[measure].max() < 1e-9, (measure, experiment)
    for measure in cell.constants_at_start if 0 in spread.index else ():
        assert spread[measure][0] < 1e-9, (measure, experiment)
    for measure, (low, high) in cell.bounds.items() if not experiment.match.stop_probability else ():
        values = series[measure].dropna()
        assert np.all((values >= low - 1e-6) & (values <= high + 1e-6)), (measure, experiment)


@pytest.mark.parametrize("name", ["table", "table_with_edges", "table_of_groups", "frozen_learners", "sarsa"])
@pytest.mark.parametrize("rule", ["none", "best_neighbor"])
def test_proofs_hold(name, rule):
    for seed in range(12):
        check(SETUPS[name], rule, seed)


@pytest.mark.slow
@pytest.mark.parametrize("number", range(40))
def test_proofs_hold_in_random_setups(number):
    setup = [*SETUPS.values()][number] if number < len(SETUPS) else draw_setup(number)
    for rule in ("none", RULES[1 + number % (len(RULES) - 1)]):
        for seed in range(10):
            check(setup, rule, seed)
