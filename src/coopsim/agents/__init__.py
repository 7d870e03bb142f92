"""Types of agent, one a file."""

from coopsim.agents.base import Agent, Arena, Step, Table
from coopsim.agents.bush_mosteller import BushMosteller
from coopsim.agents.episodic import Episodic
from coopsim.agents.expected_sarsa import ExpectedSarsa
from coopsim.agents.fixed import NAMED_STRATEGIES, FixedStrategy
from coopsim.agents.observations import Observation, Seen
from coopsim.agents.payoff_matching import PayoffMatching
from coopsim.agents.q_learning import QLearning
from coopsim.agents.roth_erev import RothErev
from coopsim.agents.sarsa import Sarsa
from coopsim.agents.temporal_difference import TemporalDifference

__all__ = [
    "NAMED_STRATEGIES",
    "Agent",
    "Arena",
    "BushMosteller",
    "Episodic",
    "ExpectedSarsa",
    "FixedStrategy",
    "Observation",
    "PayoffMatching",
    "QLearning",
    "RothErev",
    "Sarsa",
    "Seen",
    "Step",
    "Table",
    "TemporalDifference",
]
