"""Read the stored populations that an experiment starts from, and fit them to its cells."""

from coopsim.runner.planning.starts.reader import StartReader

__all__ = ["StartReader"]
