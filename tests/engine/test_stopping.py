"""Runs that end early, by a rule or because nothing can change."""

import numpy as np
import pytest
from generated import SETUPS, draw_experiment
from numpy.testing import assert_array_equal
from twins import assert_engine_equals_plain, batch_of

import coopsim as cs
from coopsim import engine
from coopsim.engine import phases
from coopsim.engine.stopping import resting
from coopsim.stopping import Stop, StoppingRule

FIXED = {name: cs.FixedStrategy(strategy=name) for name in ("cooperator", "defector", "tit_for_tat")}
STOPS = {
    "fixation": Stop(fixation=True),
    "extinction": Stop(fixation="cooperator"),
    "level": Stop(when={"measure": "defector.share", "below": 0.2, "above": 0.7}),
    "unchanged": Stop(unchanged_for=2),
}
MODELS = {
    "expected events": {"population": cs.Pool(size=9), "evolution": cs.Fermi()},
    "sampled events": {"population": cs.Lattice(width=3, height=3), "evolution": cs.Fermi()},
    "replayed events": {"population": cs.Pool(size=9, matches=1), "evolution": cs.Fermi()},
    "generations": {"population": cs.Pool(size=8), "evolution": cs.WrightFisher()},
    "tabled generations": {"population": cs.Lattice(width=3, height=3), "evolution": cs.BestNeighbor()},
}


def fixed(**settings):
    return cs.Experiment(
        **{"agents": FIXED, "match": cs.Match(rounds=3), "generations": 12, "seed": 1} | settings
    )


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("stop", STOPS)
def test_runs_stop_where_the_plain_ones_do(stop, model):
    batch = assert_engine_equals_plain(fixed(**MODELS[model], stop=STOPS[stop], record_every=5), replicates=8)
    assert np.isfinite(batch.stopped_at()).any()


@pytest.mark.parametrize("setup", ["sarsa", "long_memory", "groups"])
def test_every_change_of_a_greedy_action_or_gene_counts(setup):
    counts = []
    for seed in range(8):
        cell = draw_experiment(SETUPS[setup], ("best_neighbor", "none")[seed % 2], seed).cells()[0].experiment
        cell = cell.as_cell(vars(cell) | {"stop": Stop(unchanged_for=1), "generations": 6})
        counts += assert_engine_equals_plain(cell).stopped_at().tolist()
    assert not np.all(np.array(counts) == 0)


@pytest.mark.parametrize("inherit", ["genes", "learned"])
def test_a_child_that_acts_as_the_dead_did_is_no_change(inherit):
    experiment = fixed(
        agents={"learner": cs.QLearning(learning_rate=0.5, discount=0, epsilon=0.03, ties="first")},
        population=cs.Pool(size=4, matches=1),
        evolution=cs.Tournament(turnover=0.25, inherit=inherit),
        stop=Stop(unchanged_for=6),
        generations=25,
    )
    assert len(set(assert_engine_equals_plain(experiment, replicates=10).stopped_at().tolist())) > 1


@pytest.mark.parametrize("model", ["sampled events", "replayed events"])
def test_the_final_values_describe_the_survivors(model):
    agents = {name: FIXED[name] for name in ("cooperator", "defector")}
    experiment = fixed(**MODELS[model], agents=agents, stop=Stop(fixation=True), generations=200)
    runs = cs.run(experiment, progress=False).replicates
    assert runs["stopped"].all()
    assert_array_equal(runs["cooperation"], runs["cooperator.share"])
    assert_array_equal(runs["cooperator.payoff"].isna(), runs["cooperator.share"] == 0)


def test_a_rule_of_ones_own_is_traced():
    class Late(StoppingRule):
        def done(self, run):
            return run.generation >= 3 and run.count("defector") < 100

    batch = batch_of(fixed(**MODELS["expected events"], stop=Stop(rules=[Late()])), 2)
    batch.advance(12)
    assert batch.stopped_at().tolist() == [3, 3]


@pytest.mark.parametrize(
    ("stop", "message"),
    [
        (Stop(fixation="defectr"), "'defectr'.*defector"),
        (Stop(when={"measure": "payof", "below": 1}), "payoff"),
    ],
)
def test_an_unknown_name_is_refused(stop, message):
    with pytest.raises(cs.ExperimentError, match=message):
        batch_of(fixed(stop=stop))


def outcome(experiment):
    phases.phases_of.cache_clear()
    batch = batch_of(experiment, 6)
    records = [batch.advance(steps)[1] for steps in (7, 1, 100)]
    phases.phases_of.cache_clear()
    agents = [
        batch.agents(index)[column] for index in range(6) for column in ("type", "payoff", "cooperation")
    ]
    return batch.store["is_resting"], [*records, batch.means(), *agents]


@pytest.mark.parametrize(
    ("settings", "rests"),
    [
        *((model, name != "replayed events") for name, model in MODELS.items()),
        ({"population": cs.Star(size=6), "evolution": cs.BirthDeath()}, True),
        ({"population": cs.Star(size=6)}, True),
        ({"population": cs.Pool(size=9), "evolution": cs.WrightFisher()}, False),
        ({"population": cs.Pool(size=9), "evolution": cs.Fermi(type_mutation_rate=0.01)}, False),
        (MODELS["generations"] | {"match": cs.Match(rounds=3, noise=0.1)}, False),
        (MODELS["sampled events"] | {"agents": {"a": cs.Sarsa(), "b": FIXED["defector"]}}, True),
        (MODELS["tabled generations"] | {"relinking": cs.Relinking()}, False),
    ],
)
def test_resting_changes_no_bit(settings, rests, monkeypatch):
    experiment = fixed(
        **settings, game=cs.PrisonersDilemma(T=0.7, R=0.3, P=0.1, S=0), generations=60, record_every=7
    )
    is_resting, with_rest = outcome(experiment)
    assert is_resting.any() == rests
    monkeypatch.setattr(resting, "can_rest", lambda phases: False)
    is_resting, without = outcome(experiment)
    assert not is_resting.any()
    for a, b in zip(with_rest, without, strict=True):
        assert_array_equal(a, b)


def test_stopped_and_resting_runs_go_on_from_a_checkpoint():
    [cell] = fixed(**MODELS["sampled events"], stop=Stop(fixation="cooperator"), generations=30).cells()
    runs = [engine.Run(cell.experiment, replicate) for replicate in range(20)]
    whole, first, second = (engine.Batch(runs) for _ in range(3))
    whole.advance(30)
    first.advance(3)
    second.restore(first.state())
    second.advance(30)
    assert 0 < np.isfinite(first.stopped_at()).sum() < np.isfinite(whole.stopped_at()).sum()
    assert_array_equal(second.means(), whole.means())
