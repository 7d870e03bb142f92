import gzip
import os
import pickle

import networkx as nx
import numpy as np
import pytest

from coopsim.errors import ExperimentError
from coopsim.populations import NetworkFile
from coopsim.populations.reading import tables


def edges_of(population):
    graph = population.build(0, 0).to_networkx()
    return {"-".join(sorted(map(str, (a, b)))): weight for a, b, weight in graph.edges(data="weight")}


# Each holds the path 1 - 2 - 3 - 4, with weights 0.5, 2 and 3.
PATHS = {
    "plain": "1 2 0.5\n2 3 2\n3 4 3\n",
    "spaces and tabs": " 1  2\t0.5 \n2 3\t2\n3 4\t3",
    "decimal commas": "1 2 0,5\n2 3 2\n3 4 3\n",
    "snap": "# Nodes: 4 Edges: 6\n#FromNodeId\tToNodeId\tWeight\n1\t2\t.5\n2\t1\t.5\n2\t3\t2\n3\t2\t2\n"
    "3\t4\t3\n4\t3\t3\n",
    "konect": "% sym posweighted\n% 3 4 4\n1 2 .5 99\n2 3 2 99\n3 4 3 99\n",
    "commented edge": "1 2 0.5\n#1 4 9\n2 3 2\n3 4 3\n",
    "floats": "1.000000e+00 2.0 0.5\n2 3.0 2\n3 4 3\n",
    "gephi": "Id,Target,Source,Type,Label,Weight\n7,2,1,Directed,,0.5\n"
    "8,3,2,Directed,,2\n9,4,3,Directed,,3\n",
    "spreadsheet": "My network;;\n;;\nSOURCE; Target ;WEIGHT;\n1;2;0,5;\n;;\n2;3;2;\n3;4;3;\n",
    "title over numbers": "The path of four\n1 2 0.5\n2 3 2\n3 4 3\n",
    "other header": "ape,friend,weight\n1,2,0.5\n2,3,2\n3,4,3\n",
    "repeated header": "from,to,value\n1,2,0.5\nfrom,to,value\n2,3,2\n3,4,3\n",
    "dictionaries": "1 2 {'weight': 0.5, 'x': 1}\n2 3 {'weight': 2}\n3 4 {'weight': 3}\n",
    "matrix": ";1;2;4;3\n1;0;0,5;;\n2;0,5;NA;0;2\n3;0;2;3;0\n4;0;0;0;3\n",
    "pajek": '% hi\n*Network p\n*vertices 4\n*Arcs :2\n1 2 0.5 c Blue\n*Edges :2 "x"\n2 3 2\n3 4 3\n'
    "*Partition p\n*Vertices 4\n1\n1\n2\n2\n",
    "pajek matrix": "*Vertices 4\n*Matrix\n0 .5 0 0\n.5 0 2 0\n0 2 0 3\n0 0 3 0\n",
    "matrix market": "%MatrixMarket matrix coordinate real symmetric\n% x\n4 4 3\n2 1 .5\n3 2 2\n4 3 3\n",
    "gml": 'Creator "x"\ngraph\n[\n node [ id 1 value 9 ] node [ id 2 ] node [ id 3 ] node [ id 4 ]\n'
    " edge [ source 1 target 2 value 5e-1 ]\n edge [ source 2 target 3 value 2 ]\n"
    " edge [ source 3 target 4 value 1 ]\n edge [ source 3 target 4 value 2 ]\n]\n",
    "graphml": '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    '<key id="d0" for="edge" attr.name="weight" attr.type="double"><default>2</default></key>\n'
    '<graph edgedefault="undirected"><node id="1"/><node id="2"/><node id="3"/><node id="4"/>\n'
    '<edge source="1" target="2"><data key="d0">0.5</data></edge><edge source="2" target="3"/>\n'
    '<edge source="3" target="4"><data key="d0">3</data></edge></graph></graphml>\n',
}
SAVED = {
    "as it is": str.encode,
    "on Windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "with blank rows": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "gzipped": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("kind", PATHS)
def test_every_way_to_write_a_path(read, kind, saved):
    population = read(SAVED[saved](PATHS[kind]), weight=True)
    assert list(population.labels) == [1, 2, 3, 4]
    assert edges_of(population) == {"1-2": 0.5, "2-3": 2, "3-4": 3}


@pytest.mark.parametrize(
    ("head", "row", "keys", "is_quick"),
    [
        ("", "{a} {b} {w}", {}, True),
        ("# Nodes: 3 Edges: 2\n#From\tTo\tWeight\n", "{a}\t{b}\t{w}", {}, True),
        ("A title\n\nId,Target,Source,Weight\n", "{n},{b},{a},{w}", {}, True),
        (",0,1,2\n", "{n},{a},{b},{w}", {}, True),
        ("time x y w\n", "{n} {a} {b} {w}", {"source": "x", "target": 3, "weight": "w"}, True),
        ("source,target,weight\n", "0{a},{b},{w}", {}, False),
        ('"V1" "V2" "V3"\n', '"{n}" {a} {b} {w}', {}, False),
    ],
)
def test_long_tables_are_read_like_short_ones(read, monkeypatch, head, row, keys, is_quick):
    graph = nx.gnm_random_graph(500, 3000, seed=1)
    text = head + "\n".join(row.format(n=n, a=a, b=b, w=n % 7 / 4) for n, (a, b) in enumerate(graph.edges))
    with monkeypatch.context() as patch:
        if is_quick:
            patch.delattr(tables, "read_edge_rows")
        long = read(text, "long", **{"weight": True} | keys)
    monkeypatch.setattr(tables, "_LONG_TABLE", len(text))
    short = read(text, "short", **{"weight": True} | keys)
    assert long.edge_count == 3000 * 6 // 7
    assert (long.cleaned, long.describe()) == (short.cleaned, short.describe())


@pytest.mark.parametrize(
    ("text", "labels", "edges"),
    [
        ('Source,Target\n"Ré, A.",Na\nNa,#tag\n#tag,007\n', ["Ré, A.", "Na", "#tag", "007"], 3),
        ("Ann Lee\tBo Li\nBo Li\tCy\n", ["Ann Lee", "Bo Li", "Cy"], 2),
        ("node1 node2\nnode2 node3\n", ["node1", "node2", "node3"], 2),
        ("source,target\nAnn Lee,Bo\nAnn\xa0Lee ,Cy\n", ["Ann Lee", "Bo", "Cy"], 2),
        ("Apes\n,ANN,BO\nAnn,0,1\nBo,1,0\n", ["Ann", "Bo"], 1),
        ("A a\tB b\tC c\n0\t1\t0\n1\t0\t0\n0\t0\t0\n", ["A a", "B b", "C c"], 1),
        ("1,2,3\n0,1,0\n1,0,1\n0,1,0\n", [1, 2, 3], 2),
        ("0 1\n2 0\n", [0, 1, 2], 2),
        ("a,b\nb,c\n", ["a", "b", "c"], 2),
        ("7 007\n7 8\n08 007\n", ["7", "007", "8", "08"], 3),
        ("65105 3\n3 1\n9 9\n", [1, 3, 9, 65105], 2),
        ("0 1\n1 2\n", [0, 1, 2], 2),
        ("0 1 1\n1 0 0\n1 0 0\n", [0, 1, 2], 2),
        ("% sym unweighted\n% 2 4 4\n1 2\n2 4\n", [1, 2, 3, 4], 2),
        ("% bip unweighted\n1 1\n1 2\n2 1\n", ["left 1", "left 2", "right 1", "right 2"], 3),
        ('*Vertices 4\n1 "A b" 0.1\n2 "C"\n3 C\n*Edgeslist\n1 2 3\n2 3\n', ["A b", "C (2)", "C (3)", "4"], 3),
        ("source,target\nR\xe9,Bo\nRe\u0301,Cy\n", ["Ré", "Bo", "Cy"], 2),
        ('"V1","V2"\n99999,1e+05\n100000,100001\n', [99999, 100000, 100001], 2),
        ("t,i,j\n20,101,102\n40,102,103\n", [101, 102, 103], 2),
        ("id1,id2,id3\n0,1,0\n1,0,1\n0,1,0\n", ["id1", "id2", "id3"], 2),
        ('"","X7","a.b","c"\n"7",0,1,0\n"a b",1,0,1\n"c",0,1,0\n', ["7", "a b", "c"], 2),
        (",a,b,c\na,NA,NA,NA\nb,1,NA,NA\nc,0,1,NA\n", ["a", "b", "c"], 2),
        ("(0, 0) (0, 1) {}\n(0, 1) (1, 1) {}\n", ["(0, 0)", "(0, 1)", "(1, 1)"], 2),
        ("0,1\n0,1\n1,2\n", [0, 1, 2], 2),
        ("*Vertices 3 1\n*Matrix\n1 1\n", [1, 2, 3], 2),
        (b"source,target\nErd\xf6s,Erd\xf5s\n", ["Erd\\xf6s", "Erd\\xf5s"], 1),
        (
            'graph [ node [ id 5 label "é" ] node [ id 8 label "é" ] edge [ source 5 target 8 ] ]',
            ["é (5)", "é (8)"],
            1,
        ),
    ],
)
def test_labels_survive(read, text, labels, edges):
    population = read(text)
    assert (list(population.labels), population.edge_count) == (labels, edges)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no edges"),
        ("source,target\n", "not 0"),
        ("ape,friend\nAnn,Bo\nBo,Cy\n", "line 1 .* could be a header"),
        ("Id,Label\n1,Ann\n2,Bo\n", "does not say which columns"),
        ("source,target\nAnn,Bo\nCy,\n", "line 3 .* lacks an end"),
        ("source,target\nAnn,Bo\nLee, A.,Bo\n", "line 3 .* more cells"),
        ('source,target\nAnn,"Bo\nBo,Cy\n', "line 2: a quotation mark"),
        ("1 2\n2 3\n3 4\n4 5\nTotal 4\n", "line 5 .* has a name"),
        ("1 2 3 4\n2 3\n3 4\n", "line 1 .* 4 cells where others have 2"),
        ("Ann Lee Bo\nBo Li Ann\n", "more than two names"),
        ("Ann Bo\n#Bo Cy\nAnn Cy\n", "line 2 .* comment or an edge"),
        ("7 6\n1 2\n2 3\n3 4\n4 5\n5 6\n6 7\n", "numbers of nodes and edges"),
        ("0 1 1 0 1\n1 0 0 1 0\n", "must be square"),
        ("1 1 0\n1 1 1\n0 1 1\n", "a matrix or a list of edges"),
        ("4 4\n2 4\n1 3\n2 4\n1 3\n", "METIS"),
        ("1 Ann\n2 Bo\n3 Cy\n#\n1 2\n2 3\n", "Trivial Graph Format"),
        ("# index, label, group\n0,ann,7\n1,bo,7\n2,cy,7\n", "a table of nodes"),
        (",name,group\n0,ann,x\n1,bo,x\n2,cy,y\n", "a table of nodes"),
        (",party,feast\nann,0,1\nbo,1,0\ncy,1,1\n", "a table of nodes"),
        ("dl\nformat=edgelist1\nn=3\ndata:\n1 2 1.5\n2 3 2\n", "UCINET"),
        ("nodedef> name VARCHAR\na\nb\nedgedef> node1,node2\na,b\n", "GDF"),
        ("Ann Lee Bo {}\n", "line 1 .* networkx.write_graphml"),
        (",a,b\nx,0,1\ny,1,0\n", "same labels"),
        (",a,b\na,0,x\nb,1,0\n", "line 2 .* has 'x'"),
        ("*Vertices 2\n*Edges\n1 3\n", "line 3: expected a node from 1 to 2"),
        ("*Vertices 2\n*Edges\n1 2\n*Vertices 2\n", "one network"),
        ("*Vertices 99999999999\n", "the limit is"),
        ("%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n", "cannot be read as Matrix Market"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 2\n", "square"),
        ("graph [ node [ id 1 ] edge [ source 1 target 2 ] ]", "cannot be read as GML"),
        ("<graphml><graph >", "cannot be read as GraphML"),
        ("<graphml><graph></graph><graph></graph></graphml>", "several graphs"),
        ("<!DOCTYPE html>\n<p>Not found</p>", "web page"),
        ("1 2\n".encode("utf-16"), "save it as UTF-8"),
        (gzip.compress(b"1 2\n" * 50, mtime=0)[:-9], "cannot be read as gzip"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(ExperimentError, match=f"network.txt: .*{cause}"):
        read(text)


@pytest.mark.parametrize(
    ("text", "format", "edges"),
    [
        ("ape,friend\nAnn,Bo\n", "edge_list", {"ape-friend", "Ann-Bo"}),
        ("1 1 0\n1 1 1\n0 1 1\n", "edge_list", {"0-1"}),
        ("1 1 0\n1 1 1\n0 1 1\n", "adjacency_matrix", {"0-1", "1-2"}),
        ("1 2 3\n2 4\n5\n", "adjacency_list", {"1-2", "1-3", "2-4"}),
    ],
)
def test_format_settles_a_doubt(read, text, format, edges):
    assert set(edges_of(read(text, format=format))) == edges


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("source,target,w\na,b,1\nb,c,\n", "the edge from 'b' to 'c' has no 'w'"),
        ("source;target;w\na;b;1.200\nb;c;950\n", "the edge from 'a' to 'b' has 'w' = '1.200 .or 1200"),
        ("source;target;w\na;b;1,234\n", "'1,234'"),
        ("source,target,count\na,b,1\n", "no 'w' to use as a weight; they have 'count'"),
    ],
)
def test_bad_weights_matter_only_when_asked_for(read, text, cause):
    assert not read(text).is_weighted
    with pytest.raises(ExperimentError, match=cause):
        read(text, weight="w")


def test_what_was_dropped_is_said(read):
    assert read("Apes\nsource,target,Weight\n1,2,1\n2,1,1\n3,3,1\n").describe() == [
        "3 nodes, 1 edge",
        "line 1 ('Apes') skipped as a title",
        "1 self-loop removed",
        'weights not used (weight = "Weight" uses them)',
        "1 duplicate edge merged",
        "1 isolated node kept",
    ]
    assert "the header counts 5 edges, but only 1 are listed" in read("% sym\n% 5 2 2\n1 2\n").describe()


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ExperimentError, match=r"cannot read .*nowhere\.csv"):
        NetworkFile(tmp_path / "nowhere.csv")


def test_a_file_is_read_once_until_it_is_edited(read, tmp_path):
    first = read("1 2\n2 3\n")
    assert NetworkFile(first.path, mixing=0.5).cleaned is first.cleaned
    before = (tmp_path / "network.txt").stat()
    (tmp_path / "network.txt").write_bytes(b"1 2\n2 4\n")
    os.utime(first.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    second = NetworkFile(first.path)
    assert (list(first.labels), list(second.labels)) == ([1, 2, 3], [1, 2, 4])
    assert first.content_hash != second.content_hash
    assert first != second


def test_a_worker_needs_no_copy_of_the_file(read, tmp_path):
    population = read(PATHS["plain"], weight=True)
    sent = pickle.dumps(population)
    (tmp_path / "network.txt").unlink()
    assert pickle.loads(sent) == population
    assert edges_of(pickle.loads(sent)) == {"1-2": 0.5, "2-3": 2, "3-4": 3}


def test_a_saved_network_is_never_unpickled(tmp_path):
    np.savez(tmp_path / "network.npz", labels=np.array([{}, {}]), edges=np.array([[0, 1]]))
    with pytest.raises(ExperimentError, match="allow_pickle"):
        NetworkFile(tmp_path / "network.npz")


def test_a_dimacs_file_is_not_taken_for_edges_from_a_node_named_e(tmp_path):
    (tmp_path / "net.txt").write_text("c a path\np edge 4 3\ne 1 2\ne 2 3\ne 3 4\n")
    with pytest.raises(ExperimentError, match="DIMACS"):
        NetworkFile(tmp_path / "net.txt")
