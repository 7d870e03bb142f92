"""Measures of one's own, against the plain simulator's agents."""

import math

import numpy as np
import pytest
from twins import assert_engine_equals_plain, batch_of

import coopsim as cs
from coopsim.errors import BatchError
from coopsim.measures import Measure, MeasureFunction


class Temptation(Measure):
    by_type = True

    def value(self, me):
        return me.values[0, 1] if hasattr(me, "values") else None


class HubPayoff(Measure):
    def value(self, me):
        return me.payoff if me.degree > 3 else None


class Defections(Measure):
    reduce = "sum"

    def value(self, me):
        return me.plays[1]


class Degrees(Measure):
    def categories(self, arena):
        return "few", "many"

    def value(self, me):
        return me.degree > 3


def defectors(view):
    return np.mean(view.values("type") == "d") + view.generation + len(view.network.edges) + len(view.agents)


MEASURES = {
    "temptation": Temptation(),
    "hubs": HubPayoff(),
    "defections": Defections(),
    "degrees": Degrees(),
    "function": MeasureFunction(function=defectors),
}


def mean(values):
    return np.mean(np.array(values, float)) if values else math.nan


def by_hand(twin):
    hubs = [node for node in range(twin.size) if len(twin.neighbors(node)) > 3]
    temptation = mean([agent.table[0, 1] for agent in twin.agents if agent.spec.kind == "sarsa"])
    share = np.mean([agent.type.name == "d" for agent in twin.agents])
    return {
        "temptation": temptation,
        "a.temptation": temptation,
        "d.temptation": math.nan,
        "hubs": mean([twin.payoff(twin.records[node]) for node in hubs]),
        "defections": sum(record.plays[1] for record in twin.records),
        "degrees.few": 1 - len(hubs) / twin.size,
        "degrees.many": len(hubs) / twin.size,
        "function": share + twin.generation - 1 + len(twin.network.edges()) + twin.size,
    }


def experiment(first, measures, **settings):
    return cs.Experiment(
        agents={"a": first, "d": cs.FixedStrategy(strategy="defector")},
        population=cs.ScaleFree(size=14, degree=4),
        match=cs.Match(rounds=4),
        measures=measures,
        **{"evolution": cs.BestNeighbor(), "generations": 5, "seed": 1} | settings,
    )


@pytest.mark.parametrize("first", [cs.Sarsa(), cs.FixedStrategy()], ids=["played", "tabled"])
@pytest.mark.parametrize("rule", [cs.BestNeighbor(), cs.Fermi()], ids=["sync", "async"])
def test_they_equal_the_same_worked_out_by_hand(first, rule):
    assert_engine_equals_plain(experiment(first, MEASURES, evolution=rule), 3, by_hand)


def test_a_function_is_called_only_in_recorded_generations_and_cannot_change_the_run():
    seen = []

    def meddling(view):
        seen.append(view.generation)
        view.values("payoff")[:] = view.network.edges[:] = 0
        return view.generation

    plain, watched = (
        batch_of(experiment(cs.Sarsa(), measures, record_every=3, burn_in=0))
        for measures in ({}, {"time": MeasureFunction(function=meddling)})
    )
    np.testing.assert_array_equal(watched.advance(5)[1][..., :-1], plain.advance(5)[1])
    assert seen == [0, 3, 4]
    assert watched.means()[0, -1] == 7 / 3


class Miscounted(Degrees):
    def value(self, me):
        return me.degree


class Nosy(Measure):
    def value(self, me):
        return me.values[0, 0]


class Meddling(Measure):
    def value(self, me):
        me.values = 0


@pytest.mark.parametrize(
    ("measure", "error", "message"),
    [
        (Miscounted(), BatchError, "a measure failed in replicate 0, generation 0: .* outside 0 to 1"),
        (Nosy(), cs.ExperimentError, "for the type d; applies_to can leave a type out"),
        (Meddling(), cs.ExperimentError, "measures.mine: the rule Meddling cannot be compiled"),
        (MeasureFunction(function=lambda view: 1 / 0), BatchError, "measures.mine .*ZeroDivisionError"),
        (MeasureFunction(function=lambda view: "text"), BatchError, "it must give a number"),
    ],
)
def test_a_mistake_is_named(measure, error, message):
    with pytest.raises(error, match=message):
        batch_of(experiment(cs.Sarsa(), {"mine": measure})).advance(1)
