"""What of an agent outlasts a match, and so is stored with it."""

from coopsim.agents import Agent, Arena
from coopsim.tracing.program import Program


def variable_columns(name: str, agent: Agent, program: Program, arena: Arena) -> dict[str, str]:
    """For each column of the agents table that holds a variable of this type, its field in the layout."""
    first, kept = program.layout.preferences, program.kept
    columns = {f"{name}.{field}": field for field in (*agent.genes(arena), *kept) if field != first}
    return columns | ({"learned": first, "innate": "_innate"} if first in kept else {})
