"""Fit the brief's ranking weights on planning histories, and print them beside the shipped ones.

    python benchmarks/fit.py PROJECT [PROJECT ...] [--model NAME] [--json]

Each history is replayed as quality.py does it. The phase weights learn from the earlier phases that a phase went on to
require, and the item and citing weights from the earlier decisions that it went on to cite. Nothing is written.
"""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from fitting import Case, Floats, fit, fit_odds, held_out
from quality import Step, steps

from phasemem.errors import PhasememError
from phasemem.kinds import ItemKind, PhaseKind
from phasemem.memory.history.earlier import Before
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.ranking import question, relevance, weights
from phasemem.memory.ranking.leaning import Leaning
from phasemem.memory.ranking.relevance import Weighed

CITING = asdict(weights.CITING)
CITING_DEPTH = 70
#: By the index of each candidate among the signals, whether it was wanted.
Labels = dict[int, bool]


def required_phases(step: Step, view: Knowledge, ranking: Weighed) -> Labels:
    return {
        place: phase.dir in step.required
        for place, phase in enumerate(view.phases)
        if ranking.is_earlier[place] and phase.kind == PhaseKind.PHASE
    }


def hard_phases(step: Step, view: Knowledge, ranking: Weighed) -> Labels:
    """A second case, without the phases that anyone would guess: the hard ones are what a brief is for."""
    labels = required_phases(step, view, ranking)
    return {place: is_wanted for place, is_wanted in labels.items() if step.required.get(view.phases[place].dir, True)}


def cited_decisions(step: Step, view: Knowledge, ranking: Weighed) -> Labels:
    """Only decisions are candidates: nobody cites a pattern or a problem, however much it helped."""
    return {
        index: (row.item.source, row.item.line) in step.decisions
        for index, row in enumerate(ranking.rows)
        if row.item.kind == ItemKind.DECISION
    }


@dataclass(frozen=True)
class Target:
    """One set of weights to fit."""

    name: str
    shipped: dict[str, float]
    signals: Callable[[Weighed], weights.Signals]
    labels: Callable[[Step, Knowledge, Weighed], Labels]
    #: About how many candidates a brief has room for.
    room: int


TARGETS = (
    Target(
        "phases", asdict(weights.PHASE), lambda ranking: ranking.phase_signals, required_phases, relevance.MOST_PHASES
    ),
    Target("items", asdict(weights.ITEM), lambda ranking: ranking.item_signals, cited_decisions, room=20),
)


@dataclass(frozen=True)
class Result:
    cases: int
    wanted: int
    shipped: dict[str, float]
    fitted: dict[str, float]
    #: The share of the wanted candidates that rank within the target's room.
    found_by_shipped: float
    found_by_fitted: float
    #: With weights fitted on the other projects. None when only one project has cases.
    found_held_out: float | None


def ranked(step: Step) -> tuple[Knowledge, relevance.Ranking]:
    """The ranking behind this step's brief, with everything embedded."""
    palace = step.palace
    palace.sync()
    view = palace.caught_up()
    phase = view.at_folder(step.folder)
    asked = question.about_phase(palace.project, view.survey.layout, phase)
    return view, relevance.rank(palace.opening.to_write(), view, asked, Before(view, phase))


def uncited_decisions(step: Step, project: Path, ranking: Weighed) -> Case:
    """The best decisions that the CONTEXT does not cite, and whether the phase went on to."""
    leaning = Leaning(ranking)
    decisions = [item for item in ranking.items if item.kind == ItemKind.DECISION][:CITING_DEPTH]
    signals = [leaning.signals(item, rank) for rank, item in enumerate(decisions, 1)]
    table = np.array([[each[name] for name in CITING] for each in signals], dtype=np.float64).reshape(-1, len(CITING))
    return Case(str(project), table, np.array([(item.source, item.line) in step.decisions for item in decisions]))


def citing_weights(cases: list[Case]) -> dict[str, float] | None:
    if not any(case.wanted.any() for case in cases):
        return None
    signals = np.concatenate([case.signals for case in cases])
    fitted = fit_odds(signals, np.concatenate([case.wanted for case in cases]))
    return dict(zip(CITING, fitted.tolist(), strict=True))


def citing_report(fitted: dict[str, float] | None) -> str:
    if fitted is None:
        return "citing: these histories give nothing to learn from"
    rows = (f"  {name:<26}{value:>8.2f}{fitted[name]:>8.2f}" for name, value in CITING.items())
    return "\n".join(["citing:", f"  {'':<26}{'shipped':>8}{'fitted':>8}", *rows])


def gather(projects: Iterable[Path], settings: dict[str, str]) -> dict[str, list[Case]]:
    """Each target's cases, by its name."""
    cases: dict[str, list[Case]] = {target.name: [] for target in TARGETS} | {"citing": []}
    for project in projects:
        print(f"replaying {project}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as scratch:
            for step in steps(project, Path(scratch), settings):
                view, ranking = ranked(step)
                if ranking.notes:
                    raise SystemExit(f"weights cannot be fitted on a degraded ranking: {'; '.join(ranking.notes)}")
                if not isinstance(ranking, Weighed):
                    continue
                for target in TARGETS:
                    labels = target.labels(step, view, ranking)
                    if any(labels.values()):
                        cases[target.name].append(case_of(project, target, ranking, labels))
                cases["citing"].append(uncited_decisions(step, project, ranking))
                hard = hard_phases(step, view, ranking)
                if any(hard.values()):
                    cases["phases"].append(case_of(project, TARGETS[0], ranking, hard))
    return cases


def case_of(project: Path, target: Target, ranking: Weighed, labels: Labels) -> Case:
    signals = target.signals(ranking)
    table = np.column_stack([signals[name] for name in target.shipped])
    return Case(str(project), table[list(labels)], np.array(list(labels.values())))


def share_found(weighed: Iterable[tuple[Case, Floats]], room: int) -> float:
    found = 0
    wanted = 0
    for case, its_weights in weighed:
        best_first = np.argsort(-(case.signals @ its_weights), kind="stable")
        found += int(case.wanted[best_first[:room]].sum())
        wanted += int(case.wanted.sum())
    return found / wanted


def result_of(target: Target, cases: list[Case]) -> Result | None:
    if not cases:
        return None
    shipped = np.array(list(target.shipped.values()))
    fitted = fit(cases)
    has_others = len({case.project for case in cases}) > 1
    return Result(
        cases=len(cases),
        wanted=sum(int(case.wanted.sum()) for case in cases),
        shipped=target.shipped,
        fitted=dict(zip(target.shipped, fitted.tolist(), strict=True)),
        found_by_shipped=share_found(((case, shipped) for case in cases), target.room),
        found_by_fitted=share_found(((case, fitted) for case in cases), target.room),
        found_held_out=share_found(held_out(cases), target.room) if has_others else None,
    )


def report(target: Target, result: Result | None) -> str:
    if result is None:
        return f"{target.name}: these histories give nothing to learn from"
    unseen = "-" if result.found_held_out is None else f"{result.found_held_out:.2f}"
    among = f"found among {target.room}"
    lines = [
        f"{target.name}: {result.wanted} wanted in {result.cases} cases",
        f"  {'':<26}{'shipped':>8}{'fitted':>8}{'held out':>10}",
        *(f"  {name:<26}{value:>8.2f}{result.fitted[name]:>8.2f}" for name, value in result.shipped.items()),
        f"  {among:<26}{result.found_by_shipped:>8.2f}{result.found_by_fitted:>8.2f}{unseen:>10}",
    ]
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("projects", nargs="+", type=Path, metavar="PROJECT", help="a .planning/ folder, or its parent")
    parser.add_argument("--model", help="the embedding model, or none")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    roots = [given.parent if given.name == ".planning" else given for given in options.projects]
    for root in roots:
        if not (root / ".planning").is_dir():
            parser.error(f"there is no .planning/ in {root}")
    # A project that is given twice must not stay in when it is left out.
    projects = dict.fromkeys(root.resolve() for root in roots)

    with tempfile.TemporaryDirectory() as home:
        os.environ["PHASEMEM_HOME"] = home
        try:
            cases = gather(projects, {"model": options.model} if options.model else {})
        except PhasememError as error:
            raise SystemExit(str(error)) from error
    results = {target.name: result_of(target, cases[target.name]) for target in TARGETS}
    citing = citing_weights(cases["citing"])
    if options.json:
        print(json.dumps({**results, "citing": citing}, default=asdict))
    else:
        print("\n\n".join([*(report(target, results[target.name]) for target in TARGETS), citing_report(citing)]))


if __name__ == "__main__":
    main()
