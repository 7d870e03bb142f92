import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from coopsim.errors import ExperimentError
from coopsim.populations import GivenNetwork, NetworkFile, Pool, as_population


def weights_of(population):
    graph = population.build(0, 0).to_networkx()
    return {(a, b): weight for a, b, weight in graph.edges(data="weight")}


def test_a_population_stays_as_it_is():
    pool = Pool()
    assert as_population(pool) is pool


def test_a_directed_multigraph_is_simplified_and_says_how():
    graph = nx.MultiDiGraph([("a", (0, 1)), ((0, 1), "a"), ("a", (0, 1)), (70, 70), (70, "a")])
    graph.add_node("alone")
    population = as_population(graph)
    assert list(population.labels) == ["a", (0, 1), 70, "alone"]
    assert population.build(0, 0).edges.tolist() == [[0, 1], [2, 0]]
    assert population.describe() == [
        "4 nodes, 2 edges",
        "direction dropped",
        "1 self-loop removed",
        "2 duplicate edges merged",
        "1 isolated node kept",
    ]


def test_weights_are_used_only_when_asked_for():
    graph = nx.les_miserables_graph()
    assert not as_population(graph).is_weighted
    assert nx.utils.graphs_equal(GivenNetwork(graph, weight="weight").build(0, 0).to_networkx(), graph)


@pytest.mark.parametrize(
    ("edges", "merged"),
    [
        ([(0, 1, 2), (1, 0, 2)], {(0, 1): 2}),
        ([(0, 1, 2), (1, 0, 3)], {(0, 1): 5}),
        ([(0, 1, 2), (0, 1, 2)], {(0, 1): 4}),
        ([(0, 1, 2), (1, 0, 2), (1, 2, 1)], {(0, 1): 4, (1, 2): 1}),
        ([(0, 1, 2), (1, 2, 0)], {(0, 1): 2}),
    ],
)
def test_weights_add_up_unless_every_edge_is_mirrored(edges, merged):
    table = pd.DataFrame(edges, columns=["source", "target", "weight"])
    assert weights_of(GivenNetwork(table, weight=True)) == merged


@pytest.mark.parametrize("data", [{"w": np.nan}, {"w": np.inf}, {"w": 1e308}, {"w": "heavy"}, {}])
def test_a_bad_weight_names_its_edge(data):
    with pytest.raises(ExperimentError, match="the edge from 'b' to 'c' has"):
        GivenNetwork(nx.Graph([("a", "b", {"w": 1}), ("b", "c", data)]), weight="w")


@pytest.mark.parametrize("convert", [sparse.coo_matrix, sparse.csr_array, sparse.lil_array, np.array])
def test_a_matrix(convert):
    population = GivenNetwork(convert([[0, 2, 0], [2, 0, 0], [0, 0, 0]]), weight=True)
    assert weights_of(population) == {(0, 1): 2}
    assert population.describe() == ["3 nodes, 1 edge", "1 isolated node kept"]


@pytest.mark.parametrize("weight", [None, True])
@pytest.mark.parametrize(
    "convert",
    [nx.Graph, nx.to_numpy_array, nx.to_scipy_sparse_array, nx.to_pandas_edgelist, nx.to_pandas_adjacency],
)
def test_ties_of_zero_or_below_are_no_edges(convert, weight):
    graph = nx.Graph()
    graph.add_weighted_edges_from([(0, 1, 2), (1, 2, 0), (2, 3, -1), (3, 4, 1)])
    population = GivenNetwork(convert(graph), weight)
    assert (population.node_count, set(weights_of(population))) == (5, {(0, 1), (3, 4)})


def test_keys_settle_a_table():
    table = pd.DataFrame({"t": [0, 0, 1, 1], "x": [*"abc", None], "y": [*"bcdd"], "likes": [1, 0, 1, 1]})
    population = GivenNetwork(table, source="x", target=3, relation="likes", missing="drop")
    assert set(weights_of(population)) == {("a", "b"), ("c", "d")}


def test_a_stored_zero_is_no_edge_and_the_matrix_is_left_alone():
    matrix = sparse.csr_array(([1.0, 0.0], ([0, 1], [1, 2])), shape=(3, 3))
    assert as_population(matrix).edge_count == 1
    assert matrix.nnz == 2


@pytest.mark.parametrize("to_table", [nx.to_pandas_edgelist, nx.to_pandas_adjacency])
def test_a_pandas_table(to_table):
    graph = nx.les_miserables_graph()
    population = GivenNetwork(to_table(graph), weight="weight")
    assert nx.utils.graphs_equal(population.build(0, 0).to_networkx(), graph)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (nx.empty_graph(3), "edges besides self-loops, not 0"),
        (nx.Graph(), "edges besides self-loops, not 0"),
        (nx.Graph([(1, "1")]), "same name"),
        (np.ones((2, 3)), "square"),
        (np.array([[0, np.nan], [np.nan, 0]]), 'missing = "drop"'),
        (pd.DataFrame([[20, 1, 2], [40, 2, 3], [60, 1, 3], [80, 3, 4]]), "source = 2 and target = 3"),
        (pd.DataFrame({"ego": [1, 2], "alter": [2, 3], "likes": [1, 0]}), 'relation = "likes"'),
        (pd.DataFrame({"source": [1, 2], "target": [2, None]}), "row 1"),
        (pd.DataFrame({"id": [1], "x": [2], "y": [3]}), "source and target"),
        (pd.DataFrame([[0, 1], [1, 2]]), "could be edges or an adjacency matrix"),
        ([(0, 1)], "not list"),
    ],
)
def test_what_is_no_network_is_refused(source, cause):
    with pytest.raises(ExperimentError, match=cause):
        as_population(source)


def test_equal_content_is_equal_and_later_changes_do_not_reach_it():
    graph = nx.path_graph(4)
    first = GivenNetwork(graph)
    assert len({first, GivenNetwork(nx.path_graph(4)), GivenNetwork.model_validate(first.model_dump())}) == 1
    assert len({first, GivenNetwork(nx.star_graph(3)), GivenNetwork(graph, mixing=0.5)}) == 3
    graph.add_edge(0, 3)
    first.build(0, 0).edges[:] = 0
    assert first.build(0, 0).edges.tolist() == [[0, 1], [1, 2], [2, 3]]


@pytest.mark.parametrize("labels", [[9, 2, 70, 4], ["b", 'a "é",\n', "007", ""], [(0, 1), 2.5, "x", 10**30]])
def test_a_saved_network_reads_back_identically(labels, tmp_path):
    graph = nx.empty_graph(labels)
    graph.add_weighted_edges_from([(labels[2], labels[1], 0.1 + 0.2), (labels[0], labels[2], 1e-300)])
    given = GivenNetwork(graph, weight="weight", self_play=True, mixing=0.25)
    saved = NetworkFile.model_validate(given.save(tmp_path).model_dump())
    assert list(map(str, saved.labels)) == list(map(str, labels))
    assert saved.build(0, 0).edges.tolist() == given.build(0, 0).edges.tolist()
    assert saved.build(0, 0).weights.tolist() == given.build(0, 0).weights.tolist()
    assert (saved.content_hash, saved.self_play, saved.mixing) == (given.content_hash, True, 0.25)
