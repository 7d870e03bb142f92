"""The files in a results folder, and reading them. docs/results.md describes the format."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from coopsim.errors import ExperimentError
from coopsim.results.journal import scan_journal
from coopsim.results.reading import reading
from coopsim.results.records import TABLES, RunId, StoredCell, TableSource

FORMAT = 2

PLAN = "cells.json"
PROVENANCE = "provenance.json"
EXPERIMENT = "experiment.toml"
SUMMARY = "summary.csv"
UNFINISHED = "unfinished"
JOURNAL = f"{UNFINISHED}/runs.bin"
TABLE_FILES = {table: f"{table}.parquet" for table in TABLES}


@dataclass(frozen=True)
class FolderPlan:
    """What a folder has been asked to hold."""

    cells: list[StoredCell]
    description: dict[str, Any]
    """The experiment, with a hash for each input file. It serves to name a change; the cells' keys decide."""

    @property
    def runs(self) -> list[RunId]:
        return [run for cell in self.cells for run in cell.runs]

    def to_json(self) -> str:
        return json.dumps({"description": self.description, "cells": [vars(cell) for cell in self.cells]})


def read_provenance(folder: Path) -> dict[str, Any]:
    with reading(folder / PROVENANCE) as path:
        provenance = json.loads(path.read_text(encoding="utf-8"))
        version = int(provenance["format"])
    if version > FORMAT:
        raise ExperimentError(
            f"{folder} holds results in format {version}, and this coopsim reads up to format {FORMAT}; "
            "upgrade coopsim to open it"
        )
    return provenance


def read_plan(folder: Path) -> FolderPlan:
    with reading(folder / PLAN) as path:
        plan = json.loads(path.read_text(encoding="utf-8"))
        return FolderPlan([StoredCell(**cell) for cell in plan["cells"]], plan["description"])


@contextmanager
def open_sources(folder: Path, tables: tuple[str, ...] = TABLES) -> Iterator[dict[str, list[TableSource]]]:
    """Where each table's rows lie. This is safe while another process writes."""
    from coopsim.results.parquet import ParquetSource

    sources: dict[str, list[TableSource]] = {table: [] for table in tables}
    with ExitStack() as files:
        # The journal first: a writer removes it only once the tables hold all that was in it.
        with reading(folder / JOURNAL) as path, suppress(FileNotFoundError):
            journal, _ = scan_journal(files.enter_context(path.open("rb")))
            sources = {table: [journal[table]] for table in tables}
        for table in tables:
            with reading(folder / TABLE_FILES[table]) as path, suppress(FileNotFoundError):
                sources[table].append(ParquetSource(files.enter_context(path.open("rb")), path))
        yield sources


def runs_in_tables(folder: Path, tables: tuple[str, ...] = TABLES) -> list[set[RunId]]:
    """The runs that each table has. They differ only if a file has been removed."""
    with open_sources(folder, tables) as sources:
        return [{run for source in places for run in source.runs} for places in sources.values()]
