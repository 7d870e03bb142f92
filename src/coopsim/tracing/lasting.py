"""What of an agent outlasts a match, and so is stored with it."""

from coopsim.agents import Agent, Arena
from coopsim.tracing.program import Program


def kept_tables(agent: Agent, program: Program) -> list[str]:
    """The tables that may hold what an agent has learned. The others follow from its parameters.

    A rule that can learn may have done so before its rate was set to 0.
    """
    rule = type(agent)
    can_learn = rule.learn is not Agent.learn or rule.end_generation is not Agent.end_generation
    learnable = program.lasting("lineage") if can_learn else []
    return [
        name for name in program.lasting("life", "lineage") if name in program.written or name in learnable
    ]


def variable_columns(name: str, agent: Agent, program: Program, arena: Arena) -> dict[str, str]:
    """For each column of the agents table that holds a variable of this type, its field in the layout."""
    first, kept = program.layout.preferences, kept_tables(agent, program)
    columns = {f"{name}.{field}": field for field in (*agent.genes(arena), *kept) if field != first}
    return columns | ({"learned": first, "innate": "_innate"} if first in kept else {})
