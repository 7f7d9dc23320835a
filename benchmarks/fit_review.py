"""Fit the review sheet's weights on labelled reversals, and judge them with one project left out at a time.

    python benchmarks/fit_review.py LABELS PROJECT [PROJECT ...] [--model NAME] [--json]

LABELS is a JSON object. Under the name of each project's folder it lists pairs of CONTEXT decisions, as
{"old": {"path", "line"}, "new": {"path", "line"}, "extent": "whole", "partial" or "none", "sure": true or false}.
Nothing is written.
"""

import argparse
import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from fitting import Case, Floats, fit, held_out
from numpy.typing import NDArray

from phasemem.errors import PhasememError
from phasemem.kinds import DrawerKind, ItemKind
from phasemem.memory.checks.review import shortlist
from phasemem.memory.checks.review.signals import SIGNALS
from phasemem.model import Item
from phasemem.palace.served import ServedPalace

PENALTY = 0.05
ROOMS = (10, 20, 30, 40, 60)
#: The floor lets this share of the sure reversals through.
ABOVE_THE_FLOOR = 0.98

Place = tuple[str | None, int]


@dataclass(frozen=True, eq=False)
class Review(Case):
    """One phase. Its candidates are all pairs, by new decision and then by old one."""

    #: For each old decision, whether the phase surely reverses it.
    reversed: NDArray[np.bool_]

    def scores(self, weights: Floats) -> Floats:
        return (self.signals @ weights).reshape(-1, len(self.reversed))


def is_decided(item: Item) -> bool:
    return item.kind == ItemKind.DECISION and item.artifact == DrawerKind.CONTEXT


def place(end: dict[str, Any]) -> Place:
    return end["path"], end["line"]


def reviews(project: Path, labels: list[dict[str, Any]], settings: dict[str, str]) -> Iterator[Review]:
    is_sure = {(place(pair["new"]), place(pair["old"])): pair["sure"] for pair in labels if pair["extent"] != "none"}
    with tempfile.TemporaryDirectory() as scratch, ServedPalace.at(project, palace=scratch, **settings) as palace:
        palace.sync()
        view = palace.caught_up()
        for phase in view.phases:
            news = list(filter(is_decided, shortlist.news_of(view, phase)))
            weighed = shortlist.weigh(palace.opening.to_write(), view, phase, news)
            if weighed.notes and settings.get("model") != "none":
                raise SystemExit(f"weights cannot be fitted on a degraded ranking: {'; '.join(weighed.notes)}")
            columns = [column for column, old in enumerate(weighed.olds) if is_decided(old)]
            olds = [weighed.olds[column] for column in columns]
            pairs = [((new.source, new.line), (old.source, old.line)) for new in news for old in olds]
            wanted = np.array([pair in is_sure for pair in pairs], dtype=bool)
            if wanted.any():
                sure = np.array([is_sure.get(pair, False) for pair in pairs]).reshape(len(news), -1).any(axis=0)
                yield Review(project.name, weighed.signals[:, columns].reshape(len(pairs), -1), wanted, sure)


def found(weighed: Iterable[tuple[Review, Floats]]) -> dict[int, float]:
    """The share of the surely reversed decisions that are among so many."""
    ranks: list[int] = []
    for review, weights in weighed:
        best_first = np.argsort(-np.logaddexp.reduce(review.scores(weights), axis=0), kind="stable")
        ranks += np.flatnonzero(review.reversed[best_first]).tolist()
    return {room: sum(rank < room for rank in ranks) / len(ranks) for room in ROOMS}


def result_of(cases: list[Review]) -> dict[str, Any]:
    weights = fit(cases, PENALTY)
    best_scores = np.concatenate([case.scores(weights).max(axis=0)[case.reversed] for case in cases])
    has_others = len({case.project for case in cases}) > 1
    unseen = [its_weights for _, its_weights in held_out(cases, PENALTY)] if has_others else None
    return {
        "reversed": len(best_scores),
        "weights": dict(zip(SIGNALS, weights.round(1).tolist(), strict=True)),
        "least": round(float(np.quantile(best_scores, 1 - ABOVE_THE_FLOOR, method="lower")), 1),
        "found": found((case, weights) for case in cases),
        "found_held_out": found(zip(cases, unseen, strict=True)) if unseen else None,
    }


def report(result: dict[str, Any]) -> Iterator[str]:
    yield f"{result['reversed']} surely reversed decisions"
    yield from (
        f"  {name:<10}{weight:>6.1f}" for name, weight in (result["weights"] | {"least": result["least"]}).items()
    )
    yield f"  {'among':<10}{'fitted':>6}{'held out':>10}"
    for room in ROOMS:
        unseen = f"{result['found_held_out'][room]:.2f}" if result["found_held_out"] else "-"
        yield f"  {room:<10}{result['found'][room]:>6.2f}{unseen:>10}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", type=Path, metavar="LABELS")
    parser.add_argument("projects", nargs="+", type=Path, metavar="PROJECT", help="a folder that has .planning/")
    parser.add_argument("--model", help="the embedding model, or none")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    settings = {"model": options.model} if options.model else {}
    projects = dict.fromkeys(project.resolve() for project in options.projects)
    with tempfile.TemporaryDirectory() as home:
        os.environ["PHASEMEM_HOME"] = home
        try:
            labels = json.loads(options.labels.read_bytes())
            cases = [
                case for each in projects if each.name in labels for case in reviews(each, labels[each.name], settings)
            ]
        except (OSError, json.JSONDecodeError, PhasememError) as error:
            raise SystemExit(str(error)) from error
    if not any(case.reversed.any() for case in cases):
        raise SystemExit("no label names a sure reversal between two decisions of these projects")
    result = result_of(cases)
    print(json.dumps(result) if options.json else "\n".join(report(result)))


if __name__ == "__main__":
    main()
