"""An event's opening number, which tells enough of the event to work out a block of them ahead.

The number picks the agent. Its remainder picks the model: the neighbour that `random_neighbor` first gives
for that agent. Its lowest bits are the chance: the leading bits of the first `random()`.
Whatever else the turn draws comes from its stream.
"""

from typing import Any

from numba import uint64

from coopsim.engine.evolution.births import mutates
from coopsim.engine.networks.adjacency import index_at, neighbor_at, takes_part
from coopsim.engine.variables import INT, WORD, BatchVariables, RunVariables, scratch
from coopsim.engine.views import RunView
from coopsim.native.arrays import prefetch
from coopsim.native.jit import helper, inline
from coopsim.native.streams import as_uniform, bits, branch, word_pair
from coopsim.native.words import whole, word

BLOCK = 256
CHANCE_BITS = 15
NONE = -1
FITS_CACHE = 2**15  # agents


class Event(RunVariables, when=lambda plan: plan.is_asynchronous):
    event_agent = scratch(INT)
    """NONE once its model has been given out."""
    event_fraction = scratch(INT)
    event_chance = scratch(INT)
    """NONE once it has been given out."""


class EventBlock(BatchVariables, when=lambda plan: plan.looks_up_events):
    coming_agents = scratch(WORD, BLOCK)
    coming_models = scratch(WORD, BLOCK)
    coming_chances = scratch(WORD, BLOCK)
    """NONE if the agent is isolated, or if its child would mutate."""


@inline
def _parts(run: RunView, high: Any, low: Any) -> tuple[int, int, int]:
    """The agent, the fraction and the chance. The first two are the number times the size, in fixed point."""
    size = whole(word(run.size))
    place = whole(high) * size + (whole(low) * size >> 32)
    return place >> 32, whole(word(place)), whole(low & 2**CHANCE_BITS - 1)


@inline
def open_event(run: RunView, event: int) -> int:
    """Start the event's stream, and give its agent."""
    run.stream[0] = branch(run.turns_key, event)
    high, low = word_pair(run.turns_key, event)
    run.event_agent, run.event_fraction, run.event_chance = _parts(run, high, low)
    return run.event_agent


@inline
def draw_chance(run: RunView) -> float:
    drawn = bits(run.stream)
    if run.batch.is_asynchronous and run.event_chance != NONE:
        drawn = uint64(run.event_chance) << uint64(64 - CHANCE_BITS) | drawn >> uint64(CHANCE_BITS)
        run.event_chance = NONE
    return as_uniform(drawn)


@helper
def draw_ahead(run: RunView, first: int, count: int) -> None:
    """Fill the block. Each loop is short and has no branch, so it runs in vectors or overlaps its loads."""
    batch, key = run.batch, run.turns_key
    agents, models, chances = batch.coming_agents, batch.coming_models, batch.coming_chances
    for place in range(count):
        high, low = word_pair(key, first + place)
        agents[place], chances[place] = whole(high), whole(low)
    for place in range(count):
        agents[place], models[place], chances[place] = _parts(run, word(agents[place]), word(chances[place]))
    if batch.is_pool or batch.is_torus or batch.is_weighted:
        for place in range(count):
            is_linked = takes_part(run, agents[place])
            models[place] = neighbor_at(run, agents[place], whole(word(models[place]))) if is_linked else NONE
    else:  # Apart, these two loads overlap with more of their like.
        for place in range(count):
            agent, index = agents[place], index_at(run, agents[place], models[place])
            models[place] = run.neighbor_starts[agent] + index if takes_part(run, agent) else NONE
        for place in range(count):
            models[place] = run.neighbors[models[place]] if models[place] != NONE else NONE
    for place in range(0 if batch.is_pool or batch.is_torus else count):
        if models[place] == NONE:
            models[place], chances[place] = agents[place], NONE
    if run.type_mutation_rate > 0:
        for place in range(count):
            chances[place] = NONE if mutates(run, first + place, agents[place]) else chances[place]
    if run.size > FITS_CACHE * (16 if batch.has_small_situations else 2) and not batch.is_pool:
        for place in range(count):
            for node in (agents[place], models[place]):
                if batch.has_small_situations:
                    prefetch(run.small_situations, node)
                else:
                    prefetch(run.situations, node)
