"""Turn an experiment into results: on threads or a cluster, in memory or into a folder."""

from coopsim.runner.launch import run
from coopsim.runner.planning.budget import Estimate
from coopsim.runner.planning.plan import estimate

__all__ = ["Estimate", "estimate", "run"]
