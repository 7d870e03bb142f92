"""`initial_state = "carry"`. The twin checks it under births, relinking and every update rule."""

import pytest

import coopsim as cs
from coopsim import theory

CONTRARY = cs.FixedStrategy(strategy=[0, 0, 1, 1])  # It plays the opposite of its own last move.
CARRY = cs.Match(rounds=1, initial_state="carry")


def experiment(**changes):
    usual = {"agents": {"a": CONTRARY}, "match": CARRY, "population": cs.Pool(size=2, matches=1)}
    return cs.Experiment(**usual | changes, generations=4, replicates=1, seed=1)


@pytest.mark.parametrize("population", [cs.Pool(size=2, matches=1), cs.Star(size=5)], ids=["pair", "star"])
def test_each_pair_goes_on_from_its_own_last_round(population):
    assert cs.run(experiment(population=population)).series.cooperation.tolist() == [0, 1, 0, 1]


def test_children_have_no_past():
    renewed = experiment(evolution=cs.WrightFisher())
    assert cs.run(renewed).series.cooperation.tolist() == [0, 0, 0, 0]


def test_a_stored_agent_has_its_last_moves():
    assert cs.run(experiment()).agent(1).last_moves == ("cooperate",)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"population": cs.Pool(size=4)}, "new pairs"),
        ({"population": cs.Star(size=5, mixing=0.1)}, "strangers"),
        ({"population": cs.Star(size=5, self_play=True)}, "new copy"),
        ({"game": cs.PublicGoods(group_size=2)}, "in groups"),
        ({"match": cs.Match(initial_state="carry", payoffs="expected")}, "one match from its start"),
        ({"agents": {"a": cs.FixedStrategy(strategy="alternator")}}, "agents.a opens every match"),
    ],
)
def test_it_is_refused_where_no_pair_goes_on(changes, reason):
    with pytest.raises(cs.ExperimentError, match=f"match.initial_state: .*{reason}"):
        experiment(**changes).cells()


def test_the_theory_does_not_model_it():
    assert theory.predict(experiment()) is None
    with pytest.raises(cs.ExperimentError, match="carry"):
        theory.payoff_table(cs.PrisonersDilemma(), {"a": CONTRARY}, CARRY)
