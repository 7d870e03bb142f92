"""Give agents their turns under an update rule."""

from typing import Any

from coopsim.engine.stages import world  # noqa: F401  (gives a run its methods)
from coopsim.engine.stages.graph import takes_part
from coopsim.engine.stages.renewal import change_type, is_looked_up, renew
from coopsim.engine.stages.structures import Run, as_run
from coopsim.native.jit import inline
from coopsim.native.streams import below, branch

# Bound for each rule.
as_rule: Any = None
turn: Any = None


@inline
def _renew_compared(run: Run) -> None:
    for place in range(run.compared_count):
        run.is_compared[run.compared[place]] = 0
        renew(run, run.compared[place])
    run.rehearsing = run.compared_count = run.birth_count = 0


@inline
def _change_types(run: Run) -> None:
    for number in range(run.birth_count):
        birth = run.births[number]
        if birth.kind != run.types[birth.agent]:
            change_type(run, birth.agent, birth.kind)
    run.birth_count = 0


def take_turns(address: int, start: int, stop: int) -> None:
    """Asynchronous events by number, or the turns of the agents in `picked`.

    Each turn has its own random stream, so a shortcut in one changes no other.
    """
    run = as_run(address)
    shared, rule = run.shared, as_rule(run.rule)
    shared.faulty_agent = run.first  # in case the rule raises
    rehearses = is_looked_up(run) and not shared.is_expected
    for index in range(start, stop):
        run.turn = index if shared.is_asynchronous else shared.picked[index]
        if rehearses:
            run.rehearsing = 1
        while True:
            run.stream[0] = branch(run.turns_key, run.turn)
            agent = below(run.stream, run.size) if shared.is_asynchronous else run.turn
            if takes_part(run, agent):
                turn(rule, run, agent)
            # A rehearsal that asked for no outdated fitness stands as the turn itself.
            if not (rehearses and run.compared_count):
                break
            _renew_compared(run)
        if is_looked_up(run):
            _change_types(run)
        if shared.until_fixation and shared.is_asynchronous and run.counts[run.types[0]] == run.size:
            return
