"""The state of a batch of runs, as compiled code sees it."""

from coopsim.native.structs import (
    Flag,
    Int,
    Ints,
    IntVar,
    KeyVar,
    Real,
    Reals,
    RealVar,
    Singles,
    Stream,
    Struct,
    Words,
    WordVar,
)

# An agent is a row of 4-byte words that starts with these four, as in `tracing.layout.HEADER`.
FAULT, CHANGED_STATES, STRATEGIES, IS_HEIR = range(4)
"""STRATEGIES holds 16 * innate + learned, each with a bit for each state, which is set for defection."""

# Each run has a row of settings for the kernels. The payoffs follow in double, then in single precision.
MOVES_KEY, MOVES_TWEAK, NOISE, LOWEST_PAYOFF, HIGHEST_PAYOFF = range(5)
PAYOFFS = 6

# The bench has a column for each of these, a number for each seat, and then two for each word of an agent.
BENCH_COLUMNS = (
    "earned", "", "defections", "group", "action", "state", "agent", "run", "length", "counter", "tweak",
)  # fmt: skip

MOST_LANES = 64  # ranges are cut at multiples of this, so that no block of lanes is divided
NO_SIDE = -1
LOOK_AHEAD = 32  # a kernel may read this far past the end of its list


# A tally is a row of numbers that sums an agent's matches. EARNED and MATCHES count each by its edge's
# weight. From PLAYS on, it has the number of moves with each action.
EARNED, MATCHES, PLAYS = range(3)


class Seat(Struct):
    """One player of one match. A match's seats lie together, a pair's first at an even place."""

    agent: WordVar
    stream: WordVar
    run: WordVar
    length: WordVar


class Outcome(Struct):
    """A group's round, for the members who played one action."""

    payoff: RealVar
    other_action: WordVar


class Birth(Struct):
    agent: WordVar
    first: WordVar
    second: WordVar
    turn: WordVar
    kind: WordVar
    """With a payoff table, the child's type, which is all that there is to it."""


class GeneSlot(Struct):
    word: Int
    code_word: Int
    """Where a bit string is kept as a whole number."""
    low: Real
    high: Real
    bits: Int
    """0 for a real gene."""
    position: Int
    """The number of bits and real genes before it."""


class Breed(Struct):
    """A type of agent in one cell."""

    template: Words
    genes: GeneSlot
    gene_count: Int
    genome_length: Int
    states: Int
    """Those in which its greedy action is compared with its innate one; 0 if it has no such action."""
    has_strategy: Flag
    is_uniform: Flag
    """Its members are all alike, since they neither learn nor have genes."""
    action: Int
    """Its constant action, in a tabled group game."""
    measured: Ints
    """The word and the measure's column, for each scalar gene."""
    measured_count: Int


class Shared(Struct):
    """What the runs of a batch have in common. Agents are numbered through all runs, then their spares."""

    rows: Words
    row_words: Int
    settings: Words
    settings_words: Int
    reals: Singles
    """The rows again, read as floats."""
    types: Words
    homes: Words
    """The run of each agent."""
    tallies: Reals
    tally_words: Int
    tally_size: Int
    actions: Int
    runs: Int
    run_count: Int
    size: Int
    spare: Int
    """From an agent to its spare row, for a child in the making or a copy to play against."""
    type_count: Int
    programs: Words
    """Types whose rules compile to the same code have the same program."""
    program_count: Int

    is_pool: Flag
    is_grouped: Flag
    is_asynchronous: Flag
    is_tabled: Flag
    """Payoffs are read from a table: of exact means, or of matches that leave nothing to chance."""
    is_expected: Flag
    is_weighted: Flag
    tracks_edges: Flag
    keeps_pairs: Flag
    self_play: Flag
    until_fixation: Flag
    pairings: Int
    group_size: Int
    rounds: Int
    """0 for matches that stop at random."""

    seats: Seat
    bench: Words
    bench_words: Int
    outcomes: Outcome
    group_lanes: Ints
    group_starts: Ints
    sides: Words
    """For each seat, the end of an edge that it sits at."""
    weights: Reals
    paid: Reals
    order: Words
    """The seats or agents that a kernel works through."""
    unsorted: Words
    queue: Words
    waves: Words
    wave_starts: Ints
    keys: Words
    key_starts: Ints
    busy_until: Words
    first_wave: IntVar
    control: Words
    """One number for a kernel: the matches to repeat, or a group's round."""
    picked: Words
    marks: Words
    numbers: Reals

    pair_kernels: Ints
    opening_kernels: Ints
    round_kernels: Ints
    closing_kernels: Ints
    birth_kernels: Ints
    review_kernels: Ints
    meet: Int
    play: Int
    pay_group: Int
    score: Int
    evolve: Int
    take_turns: Int
    beget: Int
    review: Int
    relink: Int
    survey: Int
    split: Int
    """A Python callback that spreads a kernel's range over threads, or 0."""

    generation: IntVar
    generations: Int
    record_every: Int
    measure_count: Int
    cooperates: Int
    """The cooperative action, or -1."""
    change_column: Int
    action_column: Int
    strategy_column: Int
    measures: Reals
    stopped: IntVar
    fault: IntVar
    faulty_agent: IntVar


class Run(Struct):
    """One run. Its own arrays number its agents from 0. It is also the `World` that update rules see."""

    shared: Shared
    index: Int
    seed: Int
    replicate: Int
    size: Int
    first: Int
    breeds: Breed
    first_prototype: Int
    first_types: Words
    free_nodes: Words
    free_count: Int

    types: Words
    counts: Ints
    tallies: Reals
    latest: Reals
    """Differs from `tallies` only where events replay matches."""
    earners: Words
    """The type that earned `latest`."""
    fitnesses: Reals
    outdated: Words
    """With a payoff table, whether an agent's surroundings have changed since its tally was filled."""
    newly_outdated: Words
    newly_outdated_count: IntVar
    """The outdated agents whose weights in the lottery are yet to be renewed."""

    edge_count: Int
    ends: Words
    """Edge e joins ends[2e] and ends[2e + 1]. An index into this is a side; side ^ 1 is the far one."""
    edge_weights: Reals
    edge_paid: Reals
    starts: Ints
    neighbors: Words
    own_sides: Words
    reach: Reals
    """Edge weights, summed along each node's neighbours."""
    mixing: Real
    relinking_rate: Real
    leaves_worst: Flag
    seeks_nearby: Flag

    expected_rounds: Real
    log_continuing: Real
    payoff_spread: Real
    tie_grain: Real
    game: Int
    offers: Reals
    """What a group's cooperators and defectors each earn."""
    group_offers: Reals
    table: Reals
    """The tally of one match, by own type and the other's; in a pool's groups, by own type and company."""
    companies: Words
    company_count: Int
    """Every company that a member of a pool's group can have, as a number for each type."""
    type_tallies: Reals
    """In a pool's groups, what each type expects as the population now stands."""

    rule: Int
    deaths: Int
    totals: Flag
    inherits: Flag
    log_unmutated: Real
    mutation_scale: Real
    type_mutation_rate: Real
    births: Birth
    birth_count: IntVar
    turn: IntVar
    compared: Words
    is_compared: Words
    compared_count: IntVar
    replay_start: IntVar
    replay_stop: IntVar
    """The part of `compared` whose matches are being replayed."""
    rehearsing: IntVar
    lottery: Reals
    lottery_leaves: Int
    lottery_strength: RealVar
    """NaN when the lottery must be drawn up again."""
    lottery_top: RealVar
    ranks: Ints
    champions: Words
    champion_count: IntVar
    settled_after: RealVar
    """With `until_fixation`, the generations until one type was left; negative before that."""

    stream: Stream
    birth_stream: Stream
    meeting_stream: Stream
    turns_key: KeyVar
    births_key: KeyVar
    seats_dealt: IntVar

    burn_in: Int
    sums: Reals
    terms: Ints
    records: Reals


as_shared, as_run = Shared.at, Run.at


class Stopped(Exception):
    """The batch was told to stop."""


class Fault(Exception):
    """An agent's rule went wrong; `Shared.fault` says how."""
