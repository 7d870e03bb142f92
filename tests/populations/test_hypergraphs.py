import pytest

import coopsim as cs
from coopsim.runner.planning.components import largest_parts

GROUPS = [[0, 1, 2], [2, 3], [1, 2, 3]]


def experiment(**changes):
    tables = {"game": cs.Reward(), "population": cs.Hypergraph(groups=GROUPS), "agents": {"a": cs.Sarsa()}}
    return cs.Experiment(**tables | changes, seed=1)


def test_fellow_members_are_neighbours_once():
    network = cs.Hypergraph(groups=GROUPS, size=5).build(0, 0)
    assert network.edges.tolist() == [[0, 1], [0, 2], [1, 2], [1, 3], [2, 3]]
    assert network.degrees.tolist() == [2, 3, 3, 2, 0]


def test_the_largest_part_keeps_its_groups():
    parted = experiment(population=cs.Hypergraph(groups=[[0, 3], [1, 2, 5], [5, 4]]))
    [(part, _, kept)] = largest_parts(parted.cells()[0].experiment, range(1))
    assert kept.tolist() == [1, 2, 4, 5] and part.population.listed_groups == ((0, 1, 3), (3, 2))


def test_it_reads_back():
    assert cs.Experiment.from_dict(experiment().to_dict()).population == cs.Hypergraph(groups=GROUPS)


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"groups": [[0]]}, "two or more members"),
        ({"groups": [[0, 1, 0]]}, "each once"),
        ({"groups": [[0, -1]]}, "groups"),
        ({"groups": [[0, 4]], "size": 4}, "numbered 0 to 3"),
        ({"groups": [list(range(5000))]}, "the limit is"),
    ],
)
def test_improper_groups_are_refused(keys, problem):
    with pytest.raises(cs.ExperimentError, match=problem):
        cs.Hypergraph(**keys)


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({}, "a hypergraph's groups have no centre"),
        ({"population": cs.Pool()}, "a pool's groups have no centre"),
        ({"population": cs.Star(mixing=0.1)}, "population.mixing"),
        ({"population": cs.Star(), "relinking": cs.Relinking()}, "relinking goes by"),
        ({"game": cs.Reward(), "relinking": cs.Relinking()}, "links follow from its groups"),
    ],
)
def test_groups_that_cannot_be_formed_are_refused(changes, problem):
    with pytest.raises(cs.ExperimentError, match=problem):
        experiment(**{"game": cs.Reward(groups="own")} | changes)
