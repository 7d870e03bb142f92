"""What a cell's experiment proves about its measures before it is run. The intervals rest on this.

Each proof fails closed: what it cannot show is taken to vary, between the widest bounds.
"""

from coopsim.runner.proofs.bounds import measure_bounds
from coopsim.runner.proofs.constants import constant_measures
from coopsim.runner.proofs.scene import Scene
from coopsim.runner.proofs.strategies import strategies_evolve

__all__ = ["Scene", "constant_measures", "measure_bounds", "strategies_evolve"]
