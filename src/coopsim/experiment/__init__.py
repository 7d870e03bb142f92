"""The description of an experiment: reading, sweeps and cases, and checks."""

from coopsim.experiment.axis_checks import check_can_run
from coopsim.experiment.cells import Cell
from coopsim.experiment.files import read_toml
from coopsim.experiment.model import FORMAT, Experiment
from coopsim.experiment.replicates import Precision
from coopsim.experiment.sample import Range
from coopsim.experiment.start import Start
from coopsim.experiment.timelines import Timeline

__all__ = [
    "FORMAT",
    "Cell",
    "Experiment",
    "Precision",
    "Range",
    "Start",
    "Timeline",
    "check_can_run",
    "read_toml",
]
