"""Files with two readings are refused, and the keys in the message give each reading."""

import re
import tomllib

import pytest

from coopsim.errors import ExperimentError

CONTACTS = "20 101 102\n40 101 102\n40 102 103\n60 103 104\n"
RELATIONS = '*Vertices 4\n*Edges :1 "likes"\n1 2\n2 3\n*Arcs :2 "dislikes"\n3 4\n1: 1 4\n'


def pairs(population):
    graph = population.build(0, 0).to_networkx()
    return " ".join(sorted("-".join(sorted(map(str, edge))) for edge in graph.edges))


def advice(message):
    """Each run of settings in a message, as in: source = 2 and target = 3."""
    setting = r'\w+ = (?:"[^"]*"|\[.*?\]|\d+)'
    runs = re.findall(rf"(?:{setting})(?: and {setting})?", message.partition("; ")[2])
    return [tomllib.loads(run.replace(" and ", "\n")) for run in runs]


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        (CONTACTS, ["101-102 102-103 103-104", "101-20 101-40 102-40 103-60"]),
        ("0 1 2\n1 1 3\n2 1 4\n3 1 5\n4 1 6\n", ["1-2 1-3 1-4 1-5 1-6", "0-1 1-2 1-3 1-4"]),
        (CONTACTS.replace("\n", " A B\n"), ["101-102 102-103 103-104"]),
        ("20 ann bo\n40 bo cy\n", ["ann-bo bo-cy"]),
        ("0,1\n11,12\n12,13\n13,14\n", ["11-12 12-13 13-14", "0-1 11-12 12-13 13-14"]),
        ("0,1\n0,2\n1,2\n2,3\n", ["0-2 1-2 2-3", "0-1 0-2 1-2 2-3"]),
        ("ape,friend\nAnn,Bo\nBo,Cy\n", ["Ann-Bo Bo-Cy", "Ann-Bo Bo-Cy ape-friend"]),
        ("1,ann\n2,ann\n2,bo\n", ["1-ann 2-ann 2-bo"]),
        ("1 2 3\n2 4\n3 4\n", ["1-2 1-3 2-4 3-4", "1-2 2-4 3-4"]),
        ("ego,alter,likes\na,b,1\na,c,0\nb,c,1\n", ["a-b b-c", "a-b a-c b-c"]),
        ("1 2 0\n2 3 7\n3 1 9\n3 4 9\n", ["1-3 2-3 3-4", "1-2 1-3 2-3 3-4"]),
        (RELATIONS, ["1-2 1-4 2-3", "1-2 1-4 2-3 3-4"]),
        ("from,to,relation\na,b,kin\nb,c,work\n", ["a-b", "a-b b-c"]),
        ("source,target\nAnn,Bo\nCy,NA\n", ["Ann-Bo", "Ann-Bo Cy-NA"]),
        ("source,target\n1,2.0\n3,\n", ["1-2"]),
        ("source,target,tie\na,b,1\na,c,0\nb,c,NA\n", ["a-b", "a-b b-c"]),
        (",a,b,c\na,0,1,NA\nb,1,0,1\nc,NA,1,0\n", ["a-b b-c"]),
        (",a,b,c\na,0,1,0\nb,0,0,1\nc,NA,1,0\n", ["a-b b-c"]),
    ],
)
def test_a_refusal_offers_each_reading(read, text, readings):
    with pytest.raises(ExperimentError) as refusal:
        read(text)
    assert [pairs(read(text, **keys)) for keys in advice(str(refusal.value))] == readings


def test_a_long_contact_list_is_refused_too(read):
    text = "".join(f"{time} {time % 50} {50 + time % 49}\n" for time in range(5000))
    with pytest.raises(ExperimentError, match="could be contacts"):
        read(text, format="edge_list")
    population = read(text, source=2, target=3)
    assert (population.node_count, population.edge_count) == (99, 50 * 49)


@pytest.mark.parametrize("weight", [None, True])
@pytest.mark.parametrize(
    "text",
    [
        "source,target,weight\n1,2,1\n2,3,0\n3,4,-1\n4,5,2\n",
        "1 2 1\n2 3 0\n3 4 -1\n4 5 0.5\n",
        "% sym signed\n1 2 1\n2 3 0\n3 4 -1\n4 5 2\n",
        "1 2 {'weight': 1}\n2 3 {'weight': 0}\n3 4 {'weight': -1}\n4 5 {'weight': 2}\n",
        ",1,2,3,4,5\n1,0,1,0,0,0\n2,1,0,0,0,0\n3,0,0,0,-1,0\n4,0,0,-1,0,2\n5,0,0,0,2,0\n",
        "*Vertices 5\n*Edges\n1 2\n2 3 0\n3 4 -1\n4 5 2\n",
        "%%MatrixMarket matrix coordinate real general\n5 5 4\n1 2 1\n2 3 0\n3 4 -1\n4 5 2\n",
    ],
)
def test_ties_of_zero_or_below_are_no_edges(read, text, weight):
    population = read(text, weight=weight)
    assert (population.node_count, pairs(population)) == (5, "1-2 4-5")


@pytest.mark.parametrize(
    ("text", "keys", "edges"),
    [
        ("ego,alter,tie\n1,1,0\n1,2,1\n2,1,1\n1,3,0\n2,3,TRUE\n", {}, "1-2 2-3"),
        ("source,target,time\n1,2,0\n2,3,5\n", {}, "1-2 2-3"),
        ("source,target,count\n1,2,0\n2,3,5\n", {"weight": "count"}, "2-3"),
        (RELATIONS, {"relation": 2}, "3-4"),
        (RELATIONS, {"relation": "all"}, "1-2 1-4 2-3 3-4"),
        ("when,who,whom\n20,ann,bo\n40,bo,cy\n", {"source": "Who", "target": "whom"}, "ann-bo bo-cy"),
        ("# when who whom\n20 1 2\n40 2 3\n", {"source": "who", "target": "whom"}, "1-2 2-3"),
    ],
)
def test_which_pairs_are_tied(read, text, keys, edges):
    assert pairs(read(text, **keys)) == edges


@pytest.mark.parametrize(
    ("text", "keys", "cause"),
    [
        (f"when who whom\n{CONTACTS}", {"format": "edge_list"}, "could be contacts"),
        (CONTACTS, {"source": 2}, "set target too"),
        (CONTACTS, {"source": 0, "target": 1}, "source = 0 is no column; give a number from 1 to 3"),
        (CONTACTS, {"source": 2, "target": 2}, "different columns"),
        ("from,to\na,b\n", {"source": "x", "target": "to"}, "source = 'x' is no column"),
        ("from,to\na,b\n", {"relation": "kin"}, "no relation or column 'kin'"),
        (RELATIONS, {"relation": ["likes", "loves"]}, "no relation or column 'loves'"),
        (RELATIONS, {"source": 1, "target": 2}, "not of a pajek file"),
        ("1 2 {}\n2 3 {}\n", {"relation": "kin"}, "no relation or column 'kin'"),
        (
            "%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n2 1 1\n1 2 1\n",
            {"weight": True},
            "write general",
        ),
    ],
)
def test_a_key_that_does_not_fit_is_refused(read, text, keys, cause):
    with pytest.raises(ExperimentError, match=cause):
        read(text, **keys)
