"""Runs are named by spans of replicates, so that a million short ones cost no more to track than a few."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

_START, _STOP = attrgetter("start"), attrgetter("stop")


class Span(NamedTuple):
    """The replicates of one cell from `start` up to `stop`."""

    cell: str
    """The cell's key."""
    start: int
    stop: int

    @property
    def size(self) -> int:
        return self.stop - self.start

    @property
    def replicates(self) -> range:
        return range(self.start, self.stop)

    def part(self, start: int, stop: int) -> "Span":
        return Span(self.cell, start, stop)


class RunSet:
    """A set of runs. Iterating gives the longest spans that it has, those of a cell in order."""

    def __init__(self, spans: Iterable[Span] = ()) -> None:
        self._spans: dict[str, list[Span]] = {}
        self.update(spans)

    def __iter__(self) -> Iterator[Span]:
        return (span for spans in self._spans.values() for span in spans)

    def __len__(self) -> int:
        return sum(span.size for span in self)

    def __contains__(self, span: Span) -> bool:
        return not self.lacks(span)

    @property
    def cells(self) -> Iterable[str]:
        return self._spans.keys()

    def update(self, spans: Iterable[Span]) -> None:
        for span in spans:
            own = self._spans.setdefault(span.cell, [])
            first, end = bisect_left(own, span.start, key=_STOP), bisect_right(own, span.stop, key=_START)
            if first < end:
                span = Span(span.cell, min(span.start, own[first].start), max(span.stop, own[end - 1].stop))
            own[first:end] = [span]

    def covers(self, spans: Iterable[Span]) -> bool:
        return all(span in self for span in spans)

    def within(self, span: Span) -> list[Span]:
        """The parts of the span that are in the set."""
        own = self._spans.get(span.cell, [])
        touching = own[bisect_right(own, span.start, key=_STOP) : bisect_left(own, span.stop, key=_START)]
        return [Span(span.cell, max(span.start, part.start), min(span.stop, part.stop)) for part in touching]

    def lacks(self, span: Span) -> list[Span]:
        """The parts of the span that are not in the set."""
        gaps, start = [], span.start
        for part in self.within(span):
            if start < part.start:
                gaps.append(Span(span.cell, start, part.start))
            start = part.stop
        return [*gaps, Span(span.cell, start, span.stop)] if start < span.stop else gaps


def spans_of(cell: str, replicates: Iterable[int]) -> list[Span]:
    """The fewest spans that hold these replicates, which must rise."""
    ends: list[list[int]] = []
    for replicate in replicates:
        if ends and ends[-1][1] == replicate:
            ends[-1][1] += 1
        else:
            ends.append([replicate, replicate + 1])
    return [Span(cell, start, stop) for start, stop in ends]
