"""States of the whole world, one a file."""

from coopsim.environments.base import Environment, Played
from coopsim.environments.logistic import LogisticEnvironment

__all__ = ["Environment", "LogisticEnvironment", "Played"]
