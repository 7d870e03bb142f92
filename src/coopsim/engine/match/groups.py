"""Play the seated matches in groups, wave by wave. In each round all members choose, are paid, and learn."""

from functools import cache

from coopsim.engine.agents.rows import CACHE_LINE_WORDS
from coopsim.engine.kernels.compiling import compile_for_batch
from coopsim.engine.kernels.dispatch import MOST_LANES, run_programs
from coopsim.engine.match.group_kernels import SEAT_LINES, Outcome, group_kernels
from coopsim.engine.match.options import KernelOptions
from coopsim.engine.match.settings import kernel_options
from coopsim.engine.match.waves import sort_into_waves
from coopsim.engine.meetings.seats import seat_count
from coopsim.engine.setup import Setup
from coopsim.engine.variables import INT, WORD, BatchVariables, Variable, scratch, setting
from coopsim.engine.views import BatchView, as_batch, run_at
from coopsim.lanes.compiler import vector_lanes
from coopsim.native.jit import call_with, helper, inline
from coopsim.tracing.program import Program

# Groups are played together until they have this many seats. Few stay in the cache; threads need many.
SEATS_TOGETHER, SEATS_FOR_THREADS = 192, 2**16
GROUP, ACTION = map(SEAT_LINES.index, ("group", "action"))


def _seats_together(setup: Setup) -> int:
    return SEATS_FOR_THREADS if setup.threads > 1 else SEATS_TOGETHER


def _buffered_seats(setup: Setup) -> int:
    """The last group may hold everyone, and each program's seats fill whole blocks of lanes."""
    plan = setup.plan
    return (
        min(seat_count(setup), _seats_together(setup) + plan.size) + len(plan.distinct_programs) * MOST_LANES
    )


def _buffer_width(setup: Setup) -> int:
    """An odd number of cache lines, so that the buffer's lines fall in different parts of the cache."""
    return (_buffered_seats(setup) // CACHE_LINE_WORDS + 1 | 1) * CACHE_LINE_WORDS


def _lanes(setup: Setup) -> list[int]:
    # A pass over a large table is vectorised along the table instead, and so takes one lane.
    lanes = setup.lanes or vector_lanes()
    return [1 if program.sweeps_memory else lanes for program in setup.plan.distinct_programs]


@cache
def _compile(program: Program, options: KernelOptions, lanes: int) -> list[int]:
    return [compile_for_batch(kernel, lanes) for kernel in group_kernels(program, options)]


def _per_program(setup: Setup) -> int:
    return len(setup.plan.distinct_programs)


def _kernels(step: int) -> Variable:
    def addresses(setup: Setup) -> list[int]:
        options, programs = (
            kernel_options(setup),
            zip(setup.plan.distinct_programs, _lanes(setup), strict=True),
        )
        return [_compile(program, options, lanes)[step] for program, lanes in programs]

    return setting(INT, addresses, length=_per_program)


class Groups(BatchVariables, when=lambda plan: plan.is_grouped and plan.plays_matches):
    opening_kernels, round_kernels, closing_kernels = map(_kernels, range(3))
    group_lanes = setting(INT, _lanes, length=_per_program)
    seats_together = setting(INT, _seats_together)
    buffer_width = setting(INT, _buffer_width)
    seat_buffer = scratch(
        WORD,
        lambda setup: len(SEAT_LINES) + 2 * setup.setting("row_words"),
        width="buffer_width",
        used=lambda setup: 1,
    )
    item_of_seat = scratch(WORD, seat_count)
    group_outcomes = scratch(Outcome, _buffered_seats, used=_seats_together)
    """Two for each group in the buffer, by action."""
    group_round = scratch(WORD, 1)
    """The round just paid, counted from 1."""


@inline
def _list_seat(batch: BatchView, item: int, seat: int, group: int) -> int:
    batch.items[item], batch.seat_buffer[GROUP, item] = seat, group
    return item + 1


@helper
def _list_seats(batch: BatchView, start: int, stop: int) -> int:
    """List these groups' seats by program, and give the length of the longest match."""
    item = longest = last_group = 0
    for program in range(batch.program_count):
        first = batch.key_starts[program] = item
        for index in range(start, stop):
            group = batch.wave_meetings[index]
            for seat in range(batch.group_starts[group], batch.group_starts[group + 1]):
                if batch.program_of_type[batch.all_types[batch.seats[seat].agent]] == program:
                    batch.item_of_seat[seat], last_group = item, index - start
                    item = _list_seat(batch, item, seat, last_group)
                    longest = max(longest, batch.seats[seat].length)
        # The buffer is read a whole vector at a time, so the last seat is repeated to fill the lanes.
        while (item - first) % batch.group_lanes[program]:
            item = _list_seat(batch, item, batch.items[item - 1], last_group)
    batch.key_starts[batch.program_count] = item
    return longest


@inline
def _pay(batch: BatchView, group: int, first_outcome: int) -> None:
    """A member sees, as the other's action, what most of the others played."""
    start, stop = batch.group_starts[group], batch.group_starts[group + 1]
    cooperators, run = stop - start, run_at(batch, batch.seats[start].run)
    for seat in range(start, stop):
        cooperators -= batch.seat_buffer[ACTION, batch.item_of_seat[seat]]
    call_with(batch.pay_group, run.address, cooperators, stop - start)
    for action in range(2):
        outcome = batch.group_outcomes[first_outcome + action]
        outcome.payoff = run.payoff_by_action[action]
        outcome.other_action = 2 * (cooperators - 1 + action) < stop - start - 1


@helper
def _play_together(address: int, start: int, stop: int) -> None:
    batch = as_batch(address)
    longest = _list_seats(batch, start, stop)
    run_programs(address, batch.opening_kernels)
    for number in range(1, longest + 1):
        for index in range(start, stop):
            group = batch.wave_meetings[index]
            if number <= batch.seats[batch.group_starts[group]].length:
                _pay(batch, group, 2 * (index - start))
        batch.group_round[0] = number
        run_programs(address, batch.round_kernels)
    run_programs(address, batch.closing_kernels)


def play_groups(address: int, count: int, share_no_agent: int) -> None:
    batch = as_batch(address)
    for wave in range(sort_into_waves(batch, count, share_no_agent, True)):
        start, stop, seats = batch.wave_starts[wave], batch.wave_starts[wave + 1], 0
        for index in range(start, stop):
            group = batch.wave_meetings[index]
            seats += batch.group_starts[group + 1] - batch.group_starts[group]
            if seats >= batch.seats_together or index + 1 == stop:
                _play_together(address, start, index + 1)
                start, seats = index + 1, 0
