"""Play matches in groups: in each round all members choose, are paid, and learn."""

import math
from typing import Any

from coopsim.engine.stages.dispatch import run_address, run_of, run_programs
from coopsim.engine.stages.structures import BENCH_COLUMNS, Outcome, Shared, as_run, as_shared
from coopsim.engine.stages.waves import sort_into_waves
from coopsim.native.jit import call, helper, inline

# Seats played together, but for the last group: few enough to stay in the cache, or enough for threads.
BENCH, SHARED_BENCH = 192, 2**16
GROUP, ACTION = map(BENCH_COLUMNS.index, ("group", "action"))

# Bound for each game.
as_game: Any = None
payoff: Any = None


def pay_group(address: int, cooperators: int, size: int) -> None:
    run = as_run(address)
    run.shared.faulty_agent = run.first  # in case the game raises
    for action in range(2):
        run.offers[action] = payoff(as_game(run.game), action, cooperators, size)
        # No member can earn what an action pays in a group where nobody plays it.
        is_played = cooperators > 0 if action == 0 else cooperators < size
        if is_played and not math.isfinite(run.offers[action]):
            raise ValueError("a payoff that is not a finite number")


@inline
def _list_seat(shared: Shared, item: int, seat: int, group: int) -> int:
    shared.order[item], shared.bench[GROUP * shared.bench_words + item] = seat, group
    return item + 1


@helper
def _fill_bench(shared: Shared, start: int, stop: int) -> int:
    """List these groups' seats by program, and give the longest match. `keys` gets each seat's item."""
    item = longest = last_group = 0
    for program in range(shared.program_count):
        first = shared.key_starts[program] = item
        for index in range(start, stop):
            group = shared.queue[index]
            for seat in range(shared.group_starts[group], shared.group_starts[group + 1]):
                if shared.programs[shared.types[shared.seats[seat].agent]] == program:
                    shared.keys[seat], last_group = item, index - start
                    item = _list_seat(shared, item, seat, last_group)
                    longest = max(longest, shared.seats[seat].length)
        while (item - first) % shared.group_lanes[program]:  # its last seat fills the lanes
            item = _list_seat(shared, item, shared.order[item - 1], last_group)
    shared.key_starts[shared.program_count] = item
    return longest


@inline
def _price(shared: Shared, group: int, outcomes: Outcome) -> None:
    start, stop = shared.group_starts[group], shared.group_starts[group + 1]
    cooperators, run = stop - start, shared.seats[start].run
    for seat in range(start, stop):
        cooperators -= shared.bench[ACTION * shared.bench_words + shared.keys[seat]]
    call(shared.pay_group, run_address(shared, run), cooperators, stop - start)
    for action in range(2):
        outcomes[action].payoff = run_of(shared, run).offers[action]
        outcomes[action].other_action = 2 * (cooperators - 1 + action) < stop - start - 1


@helper
def _play_bench(address: int, start: int, stop: int) -> None:
    shared = as_shared(address)
    longest = _fill_bench(shared, start, stop)
    run_programs(address, shared.opening_kernels)
    for number in range(1, longest + 1):
        for index in range(start, stop):
            if number <= shared.seats[shared.group_starts[shared.queue[index]]].length:
                _price(shared, shared.queue[index], shared.outcomes[2 * (index - start)])
        shared.control[0] = number
        run_programs(address, shared.round_kernels)
    run_programs(address, shared.closing_kernels)


def play_groups(address: int, count: int, share_no_agent: int) -> None:
    shared = as_shared(address)
    room = SHARED_BENCH if shared.split else BENCH
    for wave in range(sort_into_waves(shared, count, share_no_agent, True)):
        start, stop, seats = shared.wave_starts[wave], shared.wave_starts[wave + 1], 0
        for index in range(start, stop):
            seats += shared.group_starts[shared.queue[index] + 1] - shared.group_starts[shared.queue[index]]
            if seats >= room or index + 1 == stop:
                _play_bench(address, start, index + 1)
                start, seats = index + 1, 0
