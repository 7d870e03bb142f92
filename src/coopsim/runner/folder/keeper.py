"""Keep a run's work in its folder, so that it can stop at any moment and go on later."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from coopsim.disk import file_hash
from coopsim.public_results import Results, load
from coopsim.results import folder as layout
from coopsim.results import to_csv
from coopsim.results.journal import append_run, scan_journal
from coopsim.results.records import Record, RunId
from coopsim.runner.execution.events import Checkpoint
from coopsim.runner.folder import files
from coopsim.runner.folder.changes import check_same_model, refuse_functions, replaces_plan
from coopsim.runner.folder.checkpoints import Checkpoints
from coopsim.runner.folder.replay import changed_functions
from coopsim.runner.planning.plan import ExperimentPlan

_SYNC_SECONDS = 5.0


class FolderKeeper:
    """A claimed folder. Making one checks that the folder may take the experiment, and then prepares it.

    Results that are to be overwritten stay as they are until the new run has something to save.
    """

    def __init__(
        self, folder: Path, plan: ExperimentPlan, overwrite: bool, notice: Callable[[str], None]
    ) -> None:
        self.folder, self._experiment_plan, self._inputs = folder, plan, plan.inputs
        self.provenance = dict(plan.provenance)
        self._folder_plan = layout.FolderPlan([cell.stored for cell in plan.cells], plan.inputs.description())
        self._replacer = files.Replacer(folder, notice)
        self._synced = time.monotonic()
        self._journal: IO[bytes] | None = None
        self.finished: set[RunId] = set()
        self.checkpoints = Checkpoints(folder / layout.UNFINISHED, plan.provenance["code"])
        self.holds_more = False
        """Whether the folder holds a larger experiment, of which this one is a part."""
        self.holds_old_results = False
        """Whether the results that are to be overwritten are still untouched."""

        old = layout.read_provenance(folder) if (folder / layout.PROVENANCE).exists() else {}
        self._old_inputs: dict[str, str] = old.get("inputs", {})
        if not _has_work(folder):
            self._start_afresh()
        elif overwrite:
            self.holds_old_results = True
        else:
            check_same_model(folder, old, self.provenance)
            stored = layout.read_plan(folder)
            in_tables = layout.runs_in_tables(folder)
            self.finished = set.intersection(*in_tables)
            self.checkpoints.find()
            held = self.finished.union(*in_tables, *self.checkpoints.saved)
            self.holds_more = not replaces_plan(folder, stored, self._folder_plan, held)
            refuse_functions(folder, changed_functions(plan, self.results, self.checkpoints))
            if self.holds_more or stored.to_json() == self._folder_plan.to_json():
                self._folder_plan, self.provenance = stored, old
                if not self.holds_more:
                    self._write_experiment()
            else:
                self.provenance["seconds"] = old["seconds"]
                self._adopt_plan()

    @contextmanager
    def receiving(self) -> Iterator[None]:
        """Keep the journal open, so that `add` and `add_checkpoint` may be called."""
        self._synced = time.monotonic()
        try:
            if not self.holds_old_results:
                self._open_journal()
            yield
        finally:
            if self._journal is not None:
                with self._journal, suppress(OSError):
                    self._count_time()

    def add(self, records: dict[RunId, Record]) -> None:
        journal = self._open_journal()
        for run, record in records.items():
            append_run(journal, run, record)
        journal.flush()
        self.finished.update(records)
        if tuple(records) in self.checkpoints.saved or time.monotonic() - self._synced > _SYNC_SECONDS:
            os.fsync(journal.fileno())
            self._count_time()
        self.checkpoints.remove(list(records))

    def add_checkpoint(self, checkpoint: Checkpoint) -> None:
        self._open_journal()
        self.checkpoints.save(checkpoint.runs, checkpoint.played, checkpoint.content)

    def finish(self) -> None:
        """Write the tables, if every run has finished and the tables lack some."""
        from coopsim.results.parquet import write_table
        from coopsim.results.tables import Assembly

        runs = self._folder_plan.runs
        is_behind = (self.folder / layout.UNFINISHED).exists() or not (self.folder / layout.SUMMARY).exists()
        if not is_behind or not self.finished.issuperset(runs):
            return
        # A table only ever grows, so any mix of old and new ones is sound while the journal stays.
        with ExitStack() as stack:
            targets = {
                t: stack.enter_context(files.atomic(self.folder / name))
                for t, name in layout.TABLE_FILES.items()
            }
            sources = stack.enter_context(layout.open_sources(self.folder))
            for table, target in targets.items():
                write_table(target, Assembly(table, self._folder_plan.cells, runs, sources[table]))
        files.sync_names(self.folder)
        (self.folder / layout.JOURNAL).unlink(missing_ok=True)
        self._replacer.write(layout.SUMMARY, to_csv(load(self.folder).summary).encode())
        self._replacer.remove_drawn()
        self._count_time()
        files.remove_unfinished(self.folder)

    def results(self) -> Results:
        return self._experiment_plan.results(self.finished, self.folder.absolute(), self.provenance)

    def _open_journal(self) -> IO[bytes]:
        """Open the journal. The first call removes the results that are to be overwritten."""
        if self.holds_old_results:
            # Copying fails if an input has changed, so it comes before any old result is removed.
            self._copy_inputs()
            self.holds_old_results = False
            self._start_afresh()
        if self._journal is None:
            (self.folder / layout.UNFINISHED).mkdir(exist_ok=True)
            self._journal = (self.folder / layout.JOURNAL).open("a+b")
            # What follows the last whole run was being written when an earlier attempt ended.
            self._journal.truncate(scan_journal(self._journal)[1])
        return self._journal

    def _start_afresh(self) -> None:
        self._replacer.remove_results()
        self._adopt_plan()

    def _adopt_plan(self) -> None:
        self._save_provenance()
        (self.folder / layout.UNFINISHED).mkdir(exist_ok=True)
        self._write_experiment()
        files.write_text(self.folder / layout.PLAN, self._folder_plan.to_json())
        files.sync_names(self.folder)
        unused = {name: old for name, old in self._old_inputs.items() if name not in self._inputs.hashes}
        files.remove_inputs(self.folder, unused)

    def _write_experiment(self) -> None:
        self._copy_inputs()
        self._replacer.write(layout.EXPERIMENT, self._inputs.toml().encode())

    def _copy_inputs(self) -> None:
        for name, content_hash in self._inputs.hashes.items():
            if not (path := self.folder / name).is_file() or file_hash(path) != content_hash:
                path.parent.mkdir(parents=True, exist_ok=True)
                with files.atomic(path) as file:
                    self._inputs.copy(name, file)
                    self._replacer.make_way(name)

    def _count_time(self) -> None:
        before, self._synced = self._synced, time.monotonic()
        self.provenance["seconds"] = round(self.provenance["seconds"] + self._synced - before, 3)
        self._save_provenance()

    def _save_provenance(self) -> None:
        files.write_text(self.folder / layout.PROVENANCE, json.dumps(self.provenance, indent=2) + "\n")


def _has_work(folder: Path) -> bool:
    """Whether the folder holds any run or checkpoint. If not, any experiment may take it."""
    saved = [layout.SUMMARY, *layout.TABLE_FILES.values(), layout.JOURNAL]
    paths = [*(folder / name for name in saved), *(folder / layout.UNFINISHED).glob(files.CHECKPOINTS)]
    return any(path.exists() and path.stat().st_size for path in paths)
