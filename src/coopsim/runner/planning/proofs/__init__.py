"""What a cell's experiment proves about its measures before it is run. The intervals rest on this.

Each proof fails closed: what it cannot show is taken to vary, between the widest bounds.
"""

from coopsim.runner.planning.proofs.bounds import measure_bounds
from coopsim.runner.planning.proofs.constants import constant_measures
from coopsim.runner.planning.proofs.scene import CellScene
from coopsim.runner.planning.proofs.strategies import strategies_evolve

__all__ = ["CellScene", "constant_measures", "measure_bounds", "strategies_evolve"]
