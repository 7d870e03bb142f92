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
from coopsim.native.structs import IntVar, RealVar, Struct, WordVar
from coopsim.tracing.program import Program

# Groups are played together until they have this many seats. Few stay in the cache; threads need many.
SEATS_TOGETHER, SEATS_FOR_THREADS = 384, 2**16
KNOWN_ROUNDS = 512
OUTCOMES, ACTION = map(SEAT_LINES.index, ("outcomes", "action"))


class ListedGroup(Struct):
    first_key: IntVar
    """With the number of defectors added, it tells this round from any in another run or size of group."""
    run: WordVar
    size: WordVar
    length: WordVar


class KnownRound(Struct):
    key: IntVar
    cooperators_payoff: RealVar
    cooperators_see: RealVar
    defectors_payoff: RealVar
    defectors_see: RealVar


def _seats_together(setup: Setup) -> int:
    return SEATS_FOR_THREADS if setup.threads > 1 else SEATS_TOGETHER


def _buffered_seats(setup: Setup) -> int:
    """The last group may hold everyone, and each program's seats fill whole vectors."""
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
    opening_kernels, paying_kernels, round_kernels, closing_kernels = map(_kernels, range(4))
    group_lanes = setting(INT, _lanes, length=_per_program)
    seats_together = setting(INT, _seats_together)
    buffer_width = setting(INT, _buffer_width)
    seat_buffer = scratch(
        WORD,
        lambda setup: len(SEAT_LINES) + 2 * setup.setting("row_words"),
        width="buffer_width",
        used=lambda setup: 1,
    )
    listed_groups = scratch(ListedGroup, _buffered_seats, used=_seats_together)
    member_starts = scratch(
        WORD, lambda setup: _per_program(setup) * _buffered_seats(setup), used=_seats_together
    )
    """By program and listed group, where its members start in the buffer. One more ends each program's."""
    defectors_before = scratch(WORD, lambda setup: _buffered_seats(setup) + 1, used=_seats_together)
    """For each place in the buffer, so that a group's are counted by a subtraction."""
    known_rounds = scratch(KnownRound, KNOWN_ROUNDS)
    """A cache, since the same few rounds come again and again. A key's lowest bits give its place."""
    generation_of_known = scratch(INT)
    group_outcomes = scratch(Outcome, _buffered_seats, used=_seats_together)
    """Two for each group in the buffer, by action."""
    group_round = scratch(WORD, 1)
    """The round just paid, counted from 1."""


@inline
def _list_seat(batch: BatchView, item: int, seat: int, group: int) -> int:
    batch.items[item], batch.seat_buffer[OUTCOMES, item] = seat, 2 * group
    return item + 1


@helper
def _list_seats(batch: BatchView, start: int, stop: int) -> None:
    """List these groups' seats by program, and within each program by group."""
    item = last_group = 0
    for program in range(batch.program_count):
        first, starts = item, program * (stop - start + 1)
        batch.key_starts[program] = item
        for index in range(stop - start):
            group = batch.wave_meetings[start + index]
            batch.member_starts[starts + index] = item
            for seat in range(batch.group_starts[group], batch.group_starts[group + 1]):
                if batch.program_of_type[batch.all_types[batch.seats[seat].agent]] == program:
                    item, last_group = _list_seat(batch, item, seat, index), index
        batch.member_starts[starts + stop - start] = item
        # The buffer is read a whole vector at a time, so the last seat is repeated to fill the lanes.
        while (item - first) % batch.group_lanes[program]:
            item = _list_seat(batch, item, batch.items[item - 1], last_group)
    batch.key_starts[batch.program_count] = item


@helper
def _list_groups(batch: BatchView, start: int, stop: int) -> int:
    """Give the length of the longest match."""
    longest, spacing = 0, KNOWN_ROUNDS * (batch.players // KNOWN_ROUNDS + 1) + 37
    for index in range(stop - start):
        meeting, group = batch.wave_meetings[start + index], batch.listed_groups[index]
        seat = batch.seats[batch.group_starts[meeting]]
        group.size = batch.group_starts[meeting + 1] - batch.group_starts[meeting]
        group.run, group.length, longest = seat.run, seat.length, max(longest, seat.length)
        # Odd factors spread the keys over the cache.
        group.first_key = (seat.run * spacing + group.size) * spacing
    return longest


@helper
def _work_out(batch: BatchView, group: ListedGroup, defectors: int, known: KnownRound) -> None:
    """A member sees, as the other's action, what most of the others played."""
    run, cooperators = run_at(batch, group.run), group.size - defectors
    call_with(batch.pay_group, run.address, cooperators, group.size)
    known.key = group.first_key + defectors
    known.cooperators_payoff, known.defectors_payoff = run.payoff_by_action[0], run.payoff_by_action[1]
    known.cooperators_see = 2 * (cooperators - 1) < group.size - 1
    known.defectors_see = 2 * cooperators < group.size - 1


@inline
def _pay(batch: BatchView, groups: int, round_number: int) -> None:
    """Fill `group_outcomes` from the moves in the buffer."""
    buffer, before, starts = batch.seat_buffer, batch.defectors_before, batch.member_starts
    listed, known_rounds, outcomes = batch.listed_groups, batch.known_rounds, batch.group_outcomes
    programs, total = batch.program_count, 0
    for item in range(batch.key_starts[programs]):
        total += buffer[ACTION, item]
        before[item + 1] = total
    for index in range(groups):
        group = listed[index]
        if round_number <= group.length:
            defectors, part = 0, index
            while part < programs * (groups + 1):
                defectors += before[starts[part + 1]] - before[starts[part]]
                part += groups + 1
            key = group.first_key + defectors
            known = known_rounds[key & (KNOWN_ROUNDS - 1)]
            if known.key != key:
                _work_out(batch, group, defectors, known)
            first, second = outcomes[2 * index], outcomes[2 * index + 1]
            first.payoff, first.other_action = known.cooperators_payoff, known.cooperators_see
            second.payoff, second.other_action = known.defectors_payoff, known.defectors_see


@helper
def _play_together(address: int, start: int, stop: int) -> None:
    batch = as_batch(address)
    _list_seats(batch, start, stop)
    run_programs(address, batch.opening_kernels)
    for number in range(1, _list_groups(batch, start, stop) + 1):
        _pay(batch, stop - start, number)
        batch.group_round[0] = number
        run_programs(address, batch.paying_kernels)
        run_programs(address, batch.round_kernels)
    run_programs(address, batch.closing_kernels)


def play_groups(address: int, count: int, share_no_agent: int) -> None:
    batch = as_batch(address)
    if batch.generation_of_known != batch.generation:  # A schedule may have changed the game.
        batch.generation_of_known = batch.generation
        for slot in range(KNOWN_ROUNDS):
            batch.known_rounds[slot].key = 0
    for wave in range(sort_into_waves(batch, count, share_no_agent, True)):
        start, stop, seats = batch.wave_starts[wave], batch.wave_starts[wave + 1], 0
        for index in range(start, stop):
            group = batch.wave_meetings[index]
            seats += batch.group_starts[group + 1] - batch.group_starts[group]
            if seats >= batch.seats_together or index + 1 == stop:
                _play_together(address, start, index + 1)
                start, seats = index + 1, 0
