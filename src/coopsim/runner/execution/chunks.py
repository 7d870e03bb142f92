"""How many generations to ask of the engine in one call."""

CHUNK_SECONDS = 0.1
_MOST_GROWTH = 8


def next_chunk(generations: int, seconds: float) -> int:
    """Given the last chunk and its time, one that is short enough to show progress and heed Ctrl-C."""
    fitting = int(generations * CHUNK_SECONDS / max(seconds, 1e-6))
    return max(1, min(_MOST_GROWTH * generations, fitting))
