"""A flipped bit never gives a wrong number."""

import gc
import json
import weakref
from types import SimpleNamespace

import pandas as pd
import pyarrow.parquet as pq
import pytest
from small_runs import assert_same, flip, small, stop_at

import coopsim as cs
from coopsim.results import checksums, parquet
from coopsim.results import folder as layout
from coopsim.runner.folder.checkpoints import Checkpoints


def read_whole(folder, table):
    with layout.open_tables(folder, (table,)) as indexes:
        extents = [extent for span in indexes[table].runs for extent in indexes[table].find(span)]
        return [extent.source.read(*extent.starts[[0, -1]]) for extent in extents if extent.row_count]


@pytest.mark.parametrize(
    ("table", "changes", "step"),
    [
        ("networks", {}, 1),
        ("networks", {"population": cs.Lattice(width=3, height=4)}, 1),  # it has no rows
        *((table, {}, 53) for table in ("replicates", "series", "agents")),
    ],
)
def test_a_flipped_bit_anywhere_in_a_table_is_seen(tmp_path, monkeypatch, table, changes, step):
    monkeypatch.setattr(parquet, "_ROW_GROUP", 100)
    cs.run(small(**changes), out=tmp_path)
    path = tmp_path / f"{table}.parquet"
    for place in range(0, path.stat().st_size, step):
        flip(path, place, place % 8)
        with pytest.raises(cs.ExperimentError, match=f"{table}.parquet cannot be read"):
            read_whole(tmp_path, table)
        flip(path, place, place % 8)
    read_whole(tmp_path, table)


def test_tables_without_checksums_open_even_with_no_rows(tmp_path, monkeypatch):
    def as_in_format_1(index):
        return json.dumps({name: index[name] for name in ("layouts", "cells")})

    experiment = small(population=cs.Pool(size=6))
    with monkeypatch.context() as patch:
        patch.setattr(parquet, "add_checksums", lambda file: None)
        patch.setattr(parquet, "json", SimpleNamespace(dumps=as_in_format_1, loads=json.loads))
        cs.run(experiment, out=tmp_path)
    assert b"checksums" not in (tmp_path / "networks.parquet").read_bytes()
    assert cs.load(tmp_path).network(0) is None
    assert_same(cs.load(tmp_path), cs.run(experiment))


def test_other_readers_can_check_the_pages(tmp_path):
    cs.run(small(), out=tmp_path)
    path = tmp_path / "series.parquet"
    assert pd.read_parquet(path, page_checksum_verification=True).equals(cs.load(tmp_path).series)
    page = pq.read_metadata(path).row_group(0).column(3)
    flip(path, page.data_page_offset + page.total_compressed_size - 5)
    with pytest.raises(OSError, match="checksum"):
        pd.read_parquet(path, page_checksum_verification=True)


def test_one_cell_is_read_without_checking_the_others(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_ROW_GROUP", 24)  # a cell's series
    experiment = small(sweep={"match.noise": [n / 100 for n in range(1, 11)]})
    cs.run(experiment, out=tmp_path)
    flip(tmp_path / "series.parquet", 100)
    results, checked, crc = cs.load(tmp_path), [], checksums._crc
    monkeypatch.setattr(checksums, "_crc", lambda *span: checked.append(span) or crc(*span))
    assert results.select(5).series.equals(cs.run(experiment).select(5).series)
    assert len(checked) == 1
    with pytest.raises(cs.ExperimentError, match="row group 0 is damaged"):
        _ = results.series


def test_rows_that_were_read_are_freed_without_the_collector(tmp_path, monkeypatch):
    results, groups, read = cs.run(small(), out=tmp_path, report=False), [], pq.ParquetFile.read_row_group

    def watched(*args, **options):
        groups.append(weakref.ref(rows := read(*args, **options)))
        return rows

    monkeypatch.setattr(pq.ParquetFile, "read_row_group", watched)
    gc.disable()
    try:
        assert len(results.agents_of(0, 0)) > 0
        assert groups and all(group() is None for group in groups)
    finally:
        gc.enable()


def test_a_damaged_table_is_never_copied_into_a_new_one_and_can_be_made_again(tmp_path):
    cs.run(small(replicates=2), out=tmp_path)
    flip(tmp_path / "agents.parquet", 500)
    with pytest.raises(cs.ExperimentError, match=r"(?s)agents\.parquet cannot be read.*move it away"):
        cs.run(small(), out=tmp_path)
    (tmp_path / "agents.parquet").unlink()
    assert_same(cs.run(small(), out=tmp_path), cs.run(small()))


def test_a_flipped_bit_in_the_journal_costs_one_run(tmp_path, watch, single_runs):
    whole = cs.run(small())
    stop_at(watch, (0.1, 2))
    with pytest.raises(KeyboardInterrupt, match="5 of 6"):
        cs.run(small(), out=tmp_path, workers=1)
    path = tmp_path / layout.JOURNAL
    size = path.stat().st_size
    for place in range(0, size, size // 40):
        flip(path, place)
        left = cs.load(tmp_path)
        assert len(left.missing) == 2
        expected = whole.series.merge(left.replicates[["match.noise", "replicate"]])
        pd.testing.assert_frame_equal(left.series, expected, check_exact=True)
        flip(path, place)
    flip(path, size // 2)
    watch.runs.clear()
    assert_same(cs.run(small(), out=tmp_path), whole)
    assert len(watch.runs) == 2


@pytest.mark.parametrize("is_after_the_scan", [False, True])
def test_a_checkpoint_with_a_flipped_bit_is_played_again(
    tmp_path, watch, checkpoint_always, monkeypatch, is_after_the_scan
):
    whole = cs.run(small())
    stop_at(watch, (0.1, 0), generation=4)
    with pytest.raises(KeyboardInterrupt):
        cs.run(small(), out=tmp_path, workers=1)
    [path], find = tmp_path.glob("unfinished/checkpoint-*"), Checkpoints.find
    steps = [lambda _: flip(path, path.stat().st_size // 2), find][:: -1 if is_after_the_scan else 1]
    monkeypatch.setattr(Checkpoints, "find", lambda checkpoints: [step(checkpoints) for step in steps])
    watch.generations = 0
    assert_same(cs.run(small(), out=tmp_path), whole)
    assert watch.generations == 6 * 8
