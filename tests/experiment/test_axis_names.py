"""No axis shares its name with a column. The columns are taken from real tables, so a new one is noticed."""

import networkx as nx
import pyarrow.parquet as pq
import pytest

import coopsim as cs
from coopsim.catalog.verdicts import Claim, checks_table, claims_table, exact, near

AGENTS = {"a": cs.FixedStrategy(strategy="cooperator"), "b": cs.FixedStrategy(strategy="defector")}
MODEL = {"seed": 1, "replicates": 2, "generations": 2, "agents": AGENTS, "evolution": cs.Fermi()}


def with_axis(name):
    return cs.Experiment(**MODEL, population=cs.Pool(size=4), cases={name: {"one": {}}})


def assert_refused(names, start):
    for name in names:
        with pytest.raises(cs.ExperimentError, match=r"rename the axis|cannot name an axis"):
            start(name)


def test_no_axis_is_named_like_a_column_of_a_folder(tmp_path):
    graph = nx.cycle_graph(6)
    nx.set_edge_attributes(graph, 2.0, "weight")
    population = cs.GivenNetwork(graph, weight="weight")
    experiment = cs.Experiment(**MODEL, population=population, relinking=cs.Relinking())
    results = cs.run(experiment, out=tmp_path, progress=False, report=False)
    columns = {name for file in tmp_path.glob("*.parquet") for name in pq.read_schema(file).names}
    assert {"source", "target", "weight"} <= columns
    claims = [Claim("It holds", "", "", [exact(1, near(1, 0), "one")])]
    assert_refused([*columns, *results.summary, *claims_table(claims), *checks_table(claims)], with_axis)


def test_no_axis_of_an_invasion_is_named_like_one_of_its_columns():
    def invade(axis):
        return cs.invasion(with_axis(axis), mutant="a", resident="b", runs=2, progress=False)

    found = invade("mine")
    assert_refused({*found.summary, *found.runs} - {"mine"}, invade)
    assert list(with_axis("size").cases) == ["size"]


def test_no_swept_key_is_named_like_a_measure_of_a_type():
    class Noisy(cs.Sarsa):
        noise: cs.Heritable = cs.heritable(0.0, "Named like a key of the match.")

    agents = {"match": Noisy(noise=cs.Gene(0, 1))}
    with pytest.raises(cs.ExperimentError, match=r"^sweep\.match\.noise: agents\.match has a measure"):
        cs.Experiment(agents=agents, sweep={"match.noise": [0, 0.1]})
