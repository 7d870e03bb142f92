"""The folders in format_1/ were written by coopsim 0.1.0, from files that are now read in another way."""

import shutil
from pathlib import Path

import pytest

import coopsim as cs

FOLDERS = Path(__file__).parent / "format_1"
PLAYED = {
    "kept": [
        [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]],  # ties of 0
        [[0, 1], [1, 2], [2, 3], [0, 3]],  # two relations
        [[0, 5], [1, 5], [1, 6], [2, 7], [3, 8], [4, 6]],  # contacts
        [[0, 1], [0, 2], [1, 2], [2, 3], [3, 4]],  # a signed matrix
        [[0, 1], [2, 3], [3, 4], [4, 5], [5, 6], [6, 2]],  # pandas' header
        [[0, 1], [2, 3], [4, 3], [1, 2]],  # NA as a name
    ],
    "matrix_as_edges": [[[0, 1]]],
    "metis": [[[1, 3], [0, 2]]],
}


def edges_of(experiment):
    return [cell.experiment.population.build(0, 0).edges.tolist() for cell in experiment.cells()]


@pytest.mark.parametrize("name", PLAYED)
def test_a_folder_shows_the_networks_that_were_played(name):
    results = cs.load(FOLDERS / name)
    assert [results.network(cell).edges.tolist() for cell in results.cells.index] == PLAYED[name]


@pytest.mark.parametrize("name", PLAYED)
def test_a_folders_experiment_has_the_networks_that_were_played(name):
    assert edges_of(cs.load(FOLDERS / name).experiment) == PLAYED[name]


def test_a_file_of_format_1_keeps_its_networks_and_its_labels(tmp_path):
    experiment = cs.Experiment.from_file(FOLDERS / "kept" / "experiment.toml")
    (tmp_path / "again.toml").write_text(experiment.to_toml(tmp_path))
    assert (
        edges_of(experiment) == edges_of(cs.Experiment.from_file(tmp_path / "again.toml")) == PLAYED["kept"]
    )
    assert [cell.settings for cell in experiment.cells()] == cs.load(FOLDERS / "kept").cells.to_dict(
        "records"
    )


@pytest.mark.parametrize("name", ["matrix_as_edges", "metis", "lost_edge"])
def test_a_file_of_format_1_never_gives_another_network(name):
    with pytest.raises(cs.ExperimentError, match=r"format 1 misread|METIS"):
        cs.Experiment.from_file(FOLDERS / name / "experiment.toml")


@pytest.mark.parametrize(("format", "edges"), [(1, 6), (2, 3)])
def test_the_format_decides_how_a_given_population_is_read(format, edges):
    [path] = FOLDERS.glob("kept/inputs/*/all_pairs_weight_zero.csv")
    experiment = cs.Experiment(
        format=format, population=cs.NetworkFile(path), agents={"a": cs.FixedStrategy()}
    )
    assert len(edges_of(experiment)[0]) == edges


def test_a_network_that_no_keys_give_is_refused_and_the_tables_open():
    results = cs.load(FOLDERS / "lost_edge")
    assert results.agents["degree"].tolist() == [0, 1, 1]
    for ask in (results.network, lambda: results.experiment):
        with pytest.raises(cs.ExperimentError, match="cannot be rebuilt"):
            ask()


def test_a_copy_that_gives_other_degrees_is_refused(tmp_path):
    shutil.copytree(FOLDERS / "kept", tmp_path / "kept")
    [copy] = (tmp_path / "kept").glob("inputs/*/two_relations.net")
    copy.write_text(copy.read_text().replace("1 4", "1 3"))
    with pytest.raises(cs.ExperimentError, match="not those of the stored agents"):
        cs.load(tmp_path / "kept").network(1)


@pytest.mark.parametrize(
    "text",
    [
        "id1,id2,id3\n0,1,0\n1,0,1\n0,1,0\n",
        '"V1" "V2"\n"1" 11 12\n"2" 12 13\n"3" 13 14\n',
        "0,1\nann,bo\nbo,cy\n",
        "source,target\nR\xe9,Bo\nRe\u0301,Cy\n",
    ],
)
def test_the_old_reading_is_never_another_network(read, text):
    assert read(text).edge_count >= 2
    with pytest.raises(cs.ExperimentError, match="format 1 misread"):
        read(text, old_reading=True)
