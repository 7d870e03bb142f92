"""A sweep of a key that does nothing is refused, and the keys that are said to do nothing really do not."""

import pytest

import coopsim as cs
from coopsim.experiment import check_can_run

FILE = {
    "seed": 1,
    "replicates": 2,
    "generations": 6,
    "match": {"rounds": 5, "noise": 0.1},
    "population": {"kind": "small_world", "size": 12},
    "agents": {
        "a": {"kind": "fixed", "strategy": "cooperator"},
        "b": {"kind": "fixed", "strategy": "defector"},
    },
    "evolution": {"kind": "tournament", "mutation_rate": 0.5},
}
BITS, REAL = {"gene": [0, 1], "bits": 2}, {"gene": [0, 1]}
# A key, its values, the settings under which it does nothing, and a further change that gives it an effect.
UNUSED = [
    ("evolution.mutation_rate", [0, 0.5], {}, {"agents.a.strategy": REAL}),
    ("evolution.mutation_scale", [0.1, 1], {"agents.a.strategy": BITS}, {"agents.a.strategy": REAL}),
    (
        "evolution.mutation_scale",
        [0.1, 1],
        {"agents.a.strategy": REAL, "evolution.mutation_rate": 0},
        {"evolution.mutation_rate": 1},
    ),
    ("evolution.crossover", [True, False], {}, {"agents.a.strategy": REAL}),
    ("evolution.inherit", ["genes", "learned"], {}, {"agents.a": cs.Sarsa()}),
    (
        "evolution.turnover",
        [0.2, 1],
        {"agents.b": False},
        {"agents.c": cs.FixedStrategy(strategy="defector")},
    ),
    ("match.initial_state", ["cooperation", "random"], {}, {"agents.a.strategy": "grim"}),
    ("game.group_size", [2, 6], {"game": cs.PublicGoods()}, {"population": cs.Pool(size=12)}),
    ("game", [cs.PublicGoods(group_size=2), cs.PublicGoods()], {}, {"population": cs.Pool(size=12)}),
    ("population.preserve_degree", [True, False], {"population.rewiring": 0}, {"population.rewiring": 1}),
    ("relinking.rule", ["random", "stranger"], {"relinking.rate": 0}, {"relinking.rate": 1}),
    ("agents.a.discount", [0.1, 0.9], {"agents.a": cs.Sarsa(learning_rate=0)}, {"agents.a.learning_rate": 1}),
    ("agents.a.trace_decay", [0.1, 1], {"agents.a": cs.Sarsa(discount=0)}, {"agents.a.discount": 0.9}),
    ("agents.a.epsilon_decay", [0.1, 0.99], {"agents.a": cs.Sarsa(epsilon=0)}, {"agents.a.epsilon": 0.5}),
    (
        "agents.a.aspiration",
        [0, 4],
        {"agents.a": cs.BushMosteller(learning_rate=0)},
        {"agents.a.learning_rate": 1},
    ),
    ("agents.a.strategy", ["grim", "pavlov"], {"agents.a.count": 0}, {"evolution.type_mutation_rate": 0.5}),
]
each_key = pytest.mark.parametrize(
    ("key", "values", "idle", "change"), UNUSED, ids=[row[0] for row in UNUSED]
)


@each_key
def test_a_sweep_is_refused_unless_some_cell_uses_its_key(key, values, idle, change):
    experiment = cs.Experiment.from_dict(FILE, idle)
    with pytest.raises(cs.ExperimentError, match=f"^sweep.{key}: does nothing in any cell, since "):
        check_can_run(experiment.with_settings({f"sweep.{key}": values}))
    cases = {"cases.x": {"idle": {}, "used": change}}
    check_can_run(experiment.with_settings(cases | {f"sweep.{key}": values}))
    with pytest.raises(cs.ExperimentError, match=f"^cases.x.idle.sweep.{key}: does nothing"):
        check_can_run(experiment.with_settings(cases).with_settings({f"cases.x.idle.sweep.{key}": values}))


@pytest.mark.slow
@each_key
def test_an_unused_key_changes_no_result(key, values, idle, change):
    def series_are_equal(experiment):
        first, second = (cs.run(experiment.with_settings({key: v}), progress=False).series for v in values)
        return first.equals(second)

    experiment = cs.Experiment.from_dict(FILE, idle)
    assert series_are_equal(experiment)
    assert not series_are_equal(experiment.with_settings(change))


def test_a_type_that_starts_absent_can_still_be_swept_as_a_mutant():
    experiment = cs.Experiment.from_dict(
        FILE, {"agents.a.count": 0, "sweep.agents.a.strategy": ["grim", "pavlov"]}
    )
    assert len(cs.invasion(experiment, mutant="a", resident="b", runs=2, progress=False).summary) == 2
