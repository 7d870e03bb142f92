"""An experiment as its folder records it: every network and start that it reads is a copy kept inside."""

import shutil
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path, PurePath
from typing import IO, Any

from coopsim.disk import file_hash
from coopsim.errors import ExperimentError
from coopsim.experiment import Experiment, Start
from coopsim.populations import GivenNetwork, NetworkFile
from coopsim.populations.restored import RestoredNetworks
from coopsim.populations.stored import to_npz
from coopsim.runner.planning.starts import StartReader

INPUTS = "inputs"


class Inputs:
    """Names each input by its content, so that a changed file changes the experiment's description."""

    def __init__(self, experiment: Experiment, starts: StartReader) -> None:
        self._starts = starts
        self.hashes: dict[str, str] = {}
        """By path inside the folder."""
        self._origins: dict[str, Path | GivenNetwork | bytes] = {}
        populations = [cell.experiment.population for cell in experiment.cells()]
        self._as_read = {Path(p.path): p.content_hash for p in populations if isinstance(p, NetworkFile)}
        changes = {
            name: self._relocated(getattr(experiment, name))
            for name in ("population", "start", "sweep", "cases", "sample")
        }
        self._experiment = experiment.model_copy(update=changes)

    def description(self) -> dict[str, Any]:
        return self._experiment.to_dict(".")

    def toml(self) -> str:
        return self._experiment.to_toml(".")

    def describe_cell(self, cell: Experiment) -> dict[str, Any]:
        """A start is known by the agents that this cell takes from it, wherever they lie."""
        population = (
            cell.population.original if isinstance(cell.population, RestoredNetworks) else cell.population
        )
        if (start := cell.start) is None and not isinstance(population, NetworkFile | GivenNetwork):
            return cell.to_dict(".")
        changes = {"population": self._relocated(population), "start": None}
        description = cell.model_copy(update=changes).to_dict(".")
        if start is not None:
            added = {name: repr(wish) for name, wish in (start.add or {}).items()}
            description["start"] = [self._starts.populations(start).content_hash, start.links, added]
        return description

    def copy(self, name: str, file: IO[bytes]) -> None:
        origin = self._origins[name]
        if isinstance(origin, bytes):
            file.write(origin)
            return
        if isinstance(origin, GivenNetwork):
            file.write(to_npz(origin.graph.network))
            return
        if _input_hash(origin) != self.hashes[name]:
            raise ExperimentError(
                f"{origin} has changed since the experiment read it; read the experiment again"
            )
        with origin.open("rb") as original:
            shutil.copyfileobj(original, file)

    def _relocated(self, value: Any, key: str = "") -> Any:
        if isinstance(value, GivenNetwork):
            path = self._place(value, "network.npz", value.content_hash)
            keys = {name: getattr(value, name) for name in value.model_fields_set - {"graph"}}
            return NetworkFile.model_construct(
                path=path, weight="weight" if value.is_weighted else None, **keys
            )
        if isinstance(value, NetworkFile):
            origin = Path(value.path)
            return value.model_copy(update={"path": self._place(origin, origin.name, value.content_hash)})
        if isinstance(value, str | PurePath) and key == "population.path":
            origin = Path(value).expanduser().absolute()
            return self._place(origin, origin.name, self._as_read.get(origin) or _input_hash(origin))
        if isinstance(value, Start):
            return value.model_copy(update={"folder": self._relocated(value.folder, "start.folder")})
        if key == "start.folder" and not isinstance(value, tuple):
            copy = self._starts.copy_of(folder := Start(folder=value).folder)
            return self._place(copy, folder.name, sha256(copy).hexdigest())
        if isinstance(value, Mapping):
            return {name: self._relocated(item, name) for name, item in value.items()}
        return tuple(self._relocated(item, key) for item in value) if isinstance(value, tuple) else value

    def _place(self, origin: Path | GivenNetwork | bytes, name: str, content_hash: str) -> str:
        inside = f"{INPUTS}/{content_hash[:12]}/{name}"
        self._origins[inside], self.hashes[inside] = origin, content_hash
        return inside


def _input_hash(path: Path) -> str:
    try:
        return file_hash(path)
    except OSError as error:
        raise ExperimentError(f"cannot read {path}: {error.strerror}") from None
