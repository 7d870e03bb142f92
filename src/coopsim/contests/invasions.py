"""The chance and time for a mutant type to take over a resident one."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from coopsim.contests.entrants import Entrant, Source, find_agent, placed, read_agent, read_count, setting
from coopsim.contests.odds import ROLES, Invasion
from coopsim.errors import ExperimentError
from coopsim.evolution import Relinking, UpdateRule
from coopsim.experiment import Cell, Experiment
from coopsim.experiment.axis_checks import check_axes
from coopsim.experiment.columns import INVASION_COLUMNS, check_axis_names
from coopsim.experiment.model import MOST_GENERATIONS
from coopsim.experiment.payoffs import shared_default
from coopsim.experiment.tables import with_usual_values
from coopsim.games import Game, Match
from coopsim.genes import Gene
from coopsim.mistakes import mistake, shown, suggestion
from coopsim.populations import NetworkPopulation
from coopsim.runner.planning.budget import MOST_RUNS
from coopsim.runner.progress import Display
from coopsim.runner.waiting import interruptibly
from coopsim.stopping import Stop

RUNS = 1000
MAX_GENERATIONS = 10_000
_VALUES_OF_A_GENE = 7


def invasion(
    experiment: Source = None,
    *,
    mutant: Entrant,
    resident: Entrant,
    game: Game | None = None,
    match: Match | None = None,
    population: Any = None,
    evolution: UpdateRule | None = None,
    relinking: Relinking | None = None,
    sweep: Mapping[str, Any] | None = None,
    runs: int = RUNS,
    max_generations: int = MAX_GENERATIONS,
    seed: int | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Invasion:
    """Put one mutant on a random node among residents, and let them evolve until one type is left.

    experiment: gives the tables that are not passed here. Each of its cells is a separate invasion.
    mutant, resident: an agent, or the name of a type in the experiment, of a strategy or of an action.
        A mutant with a `count` or `nodes` starts so instead.
    sweep: more axes. Agents that are passed here have the keys "agents.mutant.KEY" and "agents.resident.KEY".
    runs: how many times to try, in each cell.
    max_generations: a run that still has both types after so many is reported as unfinished.
    workers, progress: as for `run`.
    """
    runs = read_count("runs", runs, 1, MOST_RUNS)
    limit = read_count("max_generations", max_generations, 1, MOST_GENERATIONS - 1)
    entrants = {"mutant": mutant, "resident": resident}
    if experiment is None:
        bare = setting(None, {}, game=game)
        entrants = {role: find_agent(role, own, bare) for role, own in entrants.items()}
    agents = {role: read_agent(role, own) for role, own in entrants.items() if not isinstance(own, str)}
    if clash := agents.keys() & {own for own in entrants.values() if isinstance(own, str)}:
        raise mistake(
            clash.pop(), "the experiment's type of this name has the other role; pass both as agents"
        )
    base = setting(
        experiment,
        # The mutant's placement is put back later, since the experiment's own types may fill the population.
        {role: placed(agent) for role, agent in agents.items()},
        game=game,
        match=match,
        population=population,
        evolution=evolution,
        relinking=relinking,
        sweep=sweep,
        seed=seed,
    )
    check_axes(base, base.cells())
    check_axis_names(base, INVASION_COLUMNS)
    if (total := runs * len(base.cells())) > MOST_RUNS:
        raise mistake(
            "runs", f"the cells need {total:,} in all, and the limit is {MOST_RUNS:,}; ask for fewer"
        )
    display = Display(progress)

    def prepared() -> list[Cell]:
        notices: dict[str, None] = {}
        cells = [_contest(cell, entrants, limit, notices) for cell in base.cells()]
        if base.format > 1:
            shared_default(cells)
        models = dict.fromkeys(str(cell.experiment.match.payoffs) for cell in cells)
        display.notice(f"match.payoffs: {' or '.join(models)}")
        for notice in notices:
            display.notice(notice)
        return cells

    cells = interruptibly(prepared)
    from coopsim.contests.trials import Trials

    trials = Trials(cells, runs, workers)
    trials.play(display)
    result = Invasion(cells, trials.winners, trials.times, trials.sizes)
    for note in result.notes:
        display.notice(note)
    return result


def pairwise_invasion(
    experiment: Source = None,
    *,
    agent: Entrant,
    parameter: str,
    values: Iterable[float] | None = None,
    **options: Any,
) -> Invasion:
    """An invasion for each pair of a mutant's and a resident's value of one parameter. Plot the result.

    values: by default, seven across the range of the parameter's gene.
    options: those of `invasion`.
    """
    if isinstance(agent, str):
        cells = setting(experiment, {}, game=options.get("game")).cells()
        found = {find_agent("agent", agent, cell.experiment) for cell in cells}
        if len(found) > 1:
            raise mistake("agent", f"{agent!r} differs between the experiment's cells; set its swept keys")
        agent = found.pop()
    agent = placed(read_agent("agent", agent))
    keys = [key for key in type(agent).model_fields if key not in ("share", "count", "nodes")]
    if parameter not in keys:
        raise mistake(
            "parameter", f"{agent.kind} has no {parameter!r}; {suggestion(parameter, keys, 'keys')}"
        )
    if values is None:
        if not isinstance(gene := getattr(agent, parameter), Gene):
            raise mistake("values", f"{parameter} is not a gene, so it has no range; list the values to try")
        values = [float(f"{value:.4g}") for value in np.linspace(gene.low, gene.high, _VALUES_OF_A_GENE)]
        values[0], values[-1] = gene.low, gene.high
    if isinstance(values, str) or not np.iterable(values):
        raise mistake("values", f"must be a list, not {shown(values)}")
    values = values.tolist() if isinstance(values, np.ndarray) else list(values)
    sweep = {**(options.pop("sweep", None) or {}), **{f"agents.{role}.{parameter}": values for role in ROLES}}
    return invasion(experiment, mutant=agent, resident=agent, sweep=sweep, **options)


def _contest(cell: Cell, entrants: Mapping[str, Entrant], limit: int, notices: dict[str, None]) -> Cell:
    try:
        return Cell(cell.settings, _two_types(cell.experiment, entrants, limit, notices))
    except ExperimentError as error:
        raise ExperimentError(f"{error}\n(in the cell {cell})" if cell.settings else str(error)) from None


def _two_types(
    cell: Experiment, entrants: Mapping[str, Entrant], limit: int, notices: dict[str, None]
) -> Experiment:
    """The cell with only the resident and the mutant, in the order of ROLES."""
    from coopsim.contests.components import within_largest_component

    if cell.evolution is None:
        raise mistake(
            "evolution", "an invasion needs an update rule, such as fermi, birth_death or death_birth"
        )
    if cell.evolution.type_mutation_rate:
        notices["type_mutation_rate is taken as 0, or no type would ever be gone for good"] = None
    resident, mutant = (
        find_agent(role, entrants[role] if isinstance(entrants[role], str) else role, cell) for role in ROLES
    )
    start = mutant
    if not (isinstance(entrants["mutant"], str) or mutant.count or mutant.nodes):
        start = read_agent("mutant", entrants["mutant"])
    if start.share:
        notices["the mutant's share is set aside; give it a count to start with more than one"] = None
    mutant = placed(mutant, nodes=start.nodes) if start.nodes else placed(mutant, count=start.count or 1)
    changes = {
        "agents": {"resident": with_usual_values(placed(resident)), "mutant": with_usual_values(mutant)},
        "evolution": cell.evolution.model_copy(update={"type_mutation_rate": 0.0}),
        "generations": limit + 1,  # generation 0 comes before any evolution
        "record_every": limit + 1,
        "replicates": 1,
        "burn_in": 0,
        "stop": Stop(fixation=True),
        "snapshots": (),
    }
    cell = cell.as_cell(vars(cell) | changes)
    residents, mutants = cell.type_counts()
    if residents == 0:
        raise mistake("mutant", f"it starts with all {mutants:,} agents, which leaves no resident")
    if not isinstance(cell.population, NetworkPopulation):
        return cell
    part = within_largest_component(cell, 0)
    if cell.population.is_random or part is cell:
        return cell
    notices[
        "the network is not connected, so the invasion is held in its largest part: "
        f"{part.population.node_count:,} of {cell.population.node_count:,} nodes"
    ] = None
    return part
