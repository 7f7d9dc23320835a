"""Fit the odds that an entry is useful to a planner on graded entries, and print them beside the shipped weights.

    python benchmarks/fit_use.py GRADES [--model NAME] [--palace FOLDER] [--json]

GRADES is a JSON list of {"project": FOLDER, "phase": its folder from there, "useful": {an item's id: true or false}}.
Nothing is written to the projects.
"""

import argparse
import json
import os
import tempfile
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from fitting import Floats, fit_odds

from phasemem.errors import PhasememError
from phasemem.memory.history.earlier import Before
from phasemem.memory.ranking import question, relevance, usefulness, weights
from phasemem.memory.ranking.subject import Subject
from phasemem.palace.served import ServedPalace

NAMES = list(asdict(weights.USE_WITH_MODEL))
THRESHOLDS = (0, 0.3, 0.6, 0.9)


@dataclass(frozen=True)
class Graded:
    project: str
    signals: list[float]
    is_useful: bool


def of_project(project: str, phases: list[dict[str, Any]], settings: dict[str, str]) -> Iterator[Graded]:
    with ServedPalace.at(project, **settings) as palace:
        palace.sync()
        view = palace.caught_up()
        for graded in phases:
            phase = view.at_folder(graded["phase"])
            if phase is None:
                raise SystemExit(f"{project} has no phase {graded['phase']}")
            asked = question.about_phase(palace.project, view.survey.layout, phase)
            ranking = relevance.rank(palace.opening.to_write(), view, asked, Before(view, phase))
            if not isinstance(ranking, relevance.Weighed):
                continue
            subject = Subject(asked, ranking.matches.rarities)
            for item_id, is_useful in graded["useful"].items():
                if item_id in ranking.index_of:
                    signals = usefulness.signals(ranking, subject, view.items[item_id])
                    yield Graded(project, [signals.get(name, 0) for name in NAMES], is_useful)


def held_out_odds(entries: list[Graded], signals: Floats, useful: Floats) -> Floats:
    """Each entry's log of the odds, with the weights fitted on the other projects."""
    projects = np.array([entry.project for entry in entries])
    odds = np.zeros(len(entries))
    for project in set(projects.tolist()):
        others = projects != project
        odds[~others] = signals[~others] @ fit_odds(signals[others], useful[others])
    return odds


def result_of(entries: list[Graded]) -> dict[str, Any]:
    signals = np.array([entry.signals for entry in entries], dtype=np.float64)
    useful = np.array([entry.is_useful for entry in entries], dtype=np.float64)
    odds = held_out_odds(entries, signals, useful)
    above = {least: useful[odds >= least] for least in THRESHOLDS}
    return {
        "entries": len(entries),
        "useful": int(useful.sum()),
        "fitted": dict(zip(NAMES, fit_odds(signals, useful).round(2).tolist(), strict=True)),
        "held_out": [{"least": least, "kept": len(kept), "useful": int(kept.sum())} for least, kept in above.items()],
    }


def report(result: dict[str, Any], shipped: weights.UseWeights) -> Iterator[str]:
    yield f"{result['useful']} of {result['entries']} entries are useful"
    yield f"  {'':<26}{'shipped':>8}{'fitted':>8}"
    for name, value in result["fitted"].items():
        yield f"  {name:<26}{getattr(shipped, name):>8.2f}{value:>8.2f}"
    for row in result["held_out"]:
        yield f"held out, from log odds of {row['least']}: {row['useful']} of {row['kept']} are useful"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("grades", type=Path, metavar="GRADES")
    parser.add_argument("--model", help="the embedding model, or none")
    parser.add_argument("--palace", help="keep the palace here, which spares the next run the embedding")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    phases = sorted(json.loads(options.grades.read_text(encoding="utf-8")), key=lambda phase: phase["project"])
    if len({phase["project"] for phase in phases}) < 2:
        parser.error("leaving one project out needs grades from at least two")

    settings = {name: value for name in ("model", "palace") if (value := getattr(options, name))}
    entries: list[Graded] = []
    with tempfile.TemporaryDirectory() as home:
        os.environ["PHASEMEM_HOME"] = home
        try:
            for project, of_one in groupby(phases, key=lambda phase: phase["project"]):
                entries += of_project(project, list(of_one), settings)
        except PhasememError as error:
            raise SystemExit(str(error)) from error
    result = result_of(entries)
    shipped = weights.USE_WITHOUT_MODEL if options.model == "none" else weights.USE_WITH_MODEL
    print(json.dumps(result) if options.json else "\n".join(report(result, shipped)))


if __name__ == "__main__":
    main()
