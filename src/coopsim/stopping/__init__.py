"""What ends a run before its last generation, one rule a file."""

from coopsim.discovery import modules_of
from coopsim.stopping.base import Progress, StoppingRule
from coopsim.stopping.fixation import Fixation
from coopsim.stopping.stop import Stop
from coopsim.stopping.threshold import Threshold
from coopsim.stopping.unchanged import Unchanged

__all__ = ["Fixation", "Progress", "Stop", "StoppingRule", "Threshold", "Unchanged"]

modules_of(__name__)
