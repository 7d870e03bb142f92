"""What R, pandas, networkx, Gephi and others write by default."""

import csv

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.io import mmwrite

from coopsim.errors import ExperimentError
from coopsim.populations import NetworkFile


def unnamed_edges(graph):
    return pd.DataFrame(graph.edges(data="weight"))


def as_in_r(table):
    """With the names that R makes up. It quotes them, and write.table has no cell above the row names."""
    rows, columns = (np.arange(1, size + 1).astype(str) for size in table.shape)
    return table.set_axis(rows).set_axis("V" + columns, axis=1)


R_CSV = {"quoting": csv.QUOTE_NONNUMERIC}
R_TABLE = R_CSV | {"sep": " ", "index_label": False}

WITH_LABELS = {
    "gml": nx.write_gml,
    "graphml": nx.write_graphml,
    "gexf": nx.write_gexf,
    "pajek": nx.write_pajek,
    "edgelist": nx.write_edgelist,
    "edgelist with commas": lambda graph, path: nx.write_edgelist(graph, path, delimiter=","),
    "weighted edgelist": nx.write_weighted_edgelist,
    "multiline adjlist": nx.write_multiline_adjlist,
    "pandas": lambda graph, path: nx.to_pandas_edgelist(graph).to_csv(path),
    "pandas unnamed": lambda graph, path: unnamed_edges(graph).to_csv(path),
    "pandas.xlsx": lambda graph, path: nx.to_pandas_edgelist(graph).to_excel(path),
    "pandas unnamed.xlsx": lambda graph, path: unnamed_edges(graph).to_excel(path, startrow=2, startcol=1),
    "write.csv": lambda graph, path: as_in_r(unnamed_edges(graph)).to_csv(path, **R_CSV),
    "write.csv bare": lambda graph, path: as_in_r(unnamed_edges(graph)).to_csv(path, index=False, **R_CSV),
    "write.table": lambda graph, path: as_in_r(unnamed_edges(graph)).to_csv(path, **R_TABLE),
    "matrix": lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path),
    "matrix.xlsx": lambda graph, path: nx.to_pandas_adjacency(graph).to_excel(path),
    "headed": lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path, sep="\t", index=False),
    "sided": lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path, header=False),
    "no corner": lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path, sep=" ", index_label=False),
}
FROM_ONE = {
    "mtx.mtx": lambda graph, path: mmwrite(path, nx.to_scipy_sparse_array(graph)),
    "write.csv of a matrix": lambda graph, path: as_in_r(nx.to_pandas_adjacency(graph)).to_csv(path, **R_CSV),
    "write.table of one": lambda graph, path: as_in_r(nx.to_pandas_adjacency(graph)).to_csv(path, **R_TABLE),
}
FROM_ZERO = {"savetxt": lambda graph, path: np.savetxt(path, nx.to_numpy_array(graph))}


@pytest.mark.parametrize(
    ("name", "first_label"),
    [(name, None) for name in WITH_LABELS]
    + [(name, 0) for name in WITH_LABELS | FROM_ZERO]
    + [(name, 1) for name in WITH_LABELS | FROM_ONE],
)
def test_a_weighted_network_reads_back(tmp_path, name, first_label):
    graph = nx.les_miserables_graph()
    if first_label is not None:
        graph = nx.convert_node_labels_to_integers(graph, first_label)
    (WITH_LABELS | FROM_ONE | FROM_ZERO)[name](graph, tmp_path / name)
    found = NetworkFile(tmp_path / name, weight="weight").build(0, 0).to_networkx()
    assert nx.utils.graphs_equal(found, graph)


@pytest.mark.parametrize(
    "write",
    [
        nx.write_adjlist,
        lambda graph, path: pd.DataFrame(graph.edges).to_csv(path, index=False),
        lambda graph, path: (nx.to_pandas_adjacency(graph) > 0).to_csv(path),
    ],
)
def test_an_unweighted_network_reads_back(tmp_path, write):
    graph = nx.florentine_families_graph()
    write(graph, tmp_path / "network")
    assert nx.utils.graphs_equal(NetworkFile(tmp_path / "network").build(0, 0).to_networkx(), graph)


def test_a_grid_with_numpys_weights(tmp_path):
    graph = nx.grid_2d_graph(3, 3)
    nx.set_edge_attributes(graph, np.float64(0.5), "weight")
    nx.write_edgelist(graph, tmp_path / "grid")
    found = NetworkFile(tmp_path / "grid", weight=True).build(0, 0).to_networkx()
    assert nx.utils.graphs_equal(found, nx.relabel_nodes(graph, str))


def test_a_sheet_is_chosen_by_relation(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"Id": [1, 2, 3], "Label": [*"abc"]}).to_excel(book, sheet_name="Nodes")
        pd.DataFrame({"Source": [1, 2], "Target": [2, 3]}).to_excel(book, sheet_name="Edges")
    with pytest.raises(ExperimentError, match=r'2 sheets \("Nodes", "Edges"\); choose one with relation'):
        NetworkFile(tmp_path / "book.xlsx")
    assert NetworkFile(tmp_path / "book.xlsx", relation="Edges").build(0, 0).edges.tolist() == [
        [0, 1],
        [1, 2],
    ]


def graphml(keys="", node="", edge=">"):
    return (
        f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{keys}'
        '<key id="w" for="all" attr.name="weight" attr.type="double"><default>1</default></key>'
        f'<graph edgedefault="undirected"><node id="a">{node}</node><node id="b"/><node id="c"/>'
        f'<edge source="a" target="b"{edge}</edge>'
        '<edge source="b" target="c"><data key="w">2.5</data></edge></graph></graphml>'
    )


# Each holds the path a - b - c, with weights 1 and 2.5.
ODDITIES = {
    "a vector": graphml(
        '<key id="k" attr.name="_pos" attr.type="vector_float"/>', '<data key="k">1, 2</data>'
    ),
    "a key with no name": graphml('<key id="k" for="node"/>'),
    "an undeclared key": graphml(edge='><data key="d9">x</data>'),
    "mixed directions": graphml(edge=' directed="true">'),
    "gml": 'Creator "graph [" graph [ node [ id 0 label "a" age NaN _pos "1, 2" ]'
    ' node [ id 1 label "b" age -Inf ]'
    ' node [ id 2 label "c" ] edge [ source 0 target 1 weight 1 ] edge [ source 1 target 2 weight 2 ]'
    " edge [ source 1 target 2 weight 5e-1 ] ]",
    "gephi's gexf": """<?xml version='1.0' encoding='UTF-8'?>
        <gexf xmlns="http://gexf.net/1.3" version="1.3" xmlns:viz="http://gexf.net/1.3/viz">
        <graph defaultedgetype="directed" timeformat="double" timerepresentation="timestamp" mode="dynamic">
        <attributes class="node" mode="dynamic"><attribute id="s" title="s" type="listinteger"/></attributes>
        <nodes><node id="0" label="a"><attvalues><attvalue for="s" value="[1]" timestamp="1.0"/></attvalues>
        <spells><spell timestamp="1.0"/></spells><viz:size value="10.0"/></node>
        <node id="1" label="b"/><node id="2" label="c"/></nodes>
        <edges><edge id="0" source="0" target="1" type="undirected"/>
        <edge id="1" source="1" target="2" weight="2.5"/></edges></graph></gexf>""",
    "gephi's table": "Source,Target,Type,Id,Label,Weight\na,b,Undirected,0,,1\nb,c,Undirected,1,,2.5\n",
    "gephi's matrix": ";a;b;c\na;0;1.0;0\nb;1.0;0;2.5\nc;0;2.5;0\n",
    "write.csv2": '"";"from";"to";"weight"\n"1";"a";"b";1\n"2";"b";"c";2,5\n',
}


@pytest.mark.parametrize("name", ODDITIES)
def test_what_is_not_used_does_no_harm(read, name):
    graph = read(ODDITIES[name], weight=True).build(0, 0).to_networkx()
    assert list(graph.edges(data="weight")) == [("a", "b", 1), ("b", "c", 2.5)]


@pytest.mark.parametrize(
    "text", ["real general\n3 3 2\n1 2 1.0D+02\n2 3 2.5d-01\n", "integer general\n3 3 2\n1 2 100\n2 3 0.25\n"]
)
def test_matrix_market_numbers_are_read_whole(read, text):
    assert read(f"%%MatrixMarket matrix coordinate {text}", weight=True).build(0, 0).weights.tolist() == [
        100,
        0.25,
    ]
