"""The saved states of batches that were under way: one file each, holding one frame."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from coopsim.native.jit import digest
from coopsim.results.frames import read_frame, scan_frames, write_frame
from coopsim.results.records import RunId
from coopsim.runner.folder.files import CHECKPOINTS, atomic


class Checkpoints:
    """A checkpoint written by other source code is ignored, since its arrays may be laid out differently."""

    def __init__(self, place: Path, code_hashes: dict[str, str]) -> None:
        self._place = place
        self._code = digest(json.dumps(code_hashes))
        self.saved: dict[tuple[RunId, ...], float] = {}
        """The runs of each batch, and the fraction of their generations that is played."""

    def find(self) -> None:
        """List the checkpoints that an earlier attempt left."""
        for path in sorted(self._place.glob(CHECKPOINTS)):
            with path.open("rb") as file:
                for (code, *label), _, _ in scan_frames(file):
                    if code == self._code:
                        runs, played = label
                        self.saved[tuple(RunId(*run) for run in runs)] = played

    def save(self, runs: Sequence[RunId], played: float, content: dict[str, Any]) -> None:
        with atomic(self._path(runs)) as file:
            write_frame(file, [self._code, runs, played], content)
        self.saved[tuple(runs)] = played

    def read(self, runs: Sequence[RunId]) -> dict[str, Any] | None:
        """The checkpoint's content, or None if it has been damaged or removed meanwhile."""
        try:
            with self._path(runs).open("rb") as file:
                return read_frame(file, 0)
        except (FileNotFoundError, ValueError):
            return None

    def remove(self, runs: Sequence[RunId]) -> None:
        if self.saved.pop(tuple(runs), None) is not None:
            self._path(runs).unlink(missing_ok=True)

    def _path(self, runs: Sequence[RunId]) -> Path:
        name = hashlib.sha256(repr([tuple(run) for run in runs]).encode()).hexdigest()[:16]
        return self._place / CHECKPOINTS.replace("*", name)
