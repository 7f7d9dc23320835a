"""Seeded histories of reversals, with days that repeat and run backwards."""

import itertools
import random
from dataclasses import replace

import pytest

PHASES, DECISIONS = 6, 3
DAYS = [f"2026-03-{day:02}" for day in range(1, 6)]
WORDS = (
    "amber birch cedar delta ember fjord grove heath inlet jetty knoll larch marsh north oasis pine quay reef".split()
)


def history(project, seed):
    """Write the files. Returns their paths, and each reversal as the words of its old and its new decision."""
    chance = random.Random(seed)
    places = list(itertools.product(range(1, PHASES + 1), range(1, DECISIONS + 1)))
    words = {place: f"The shop stocks {word}" for place, word in zip(places, WORDS, strict=True)}
    said, reversals = dict.fromkeys(places, ""), []
    for _ in range(9):
        old, new = sorted(chance.sample(places, 2))
        way = chance.choice(["active", "active", "passive", "partial"])
        if way == "passive":
            said[old] += f" [Superseded by phase {new[0]} D-0{new[1]}]."
        else:
            said[new] += f" {'Amends' if way == 'partial' else 'Supersedes'} phase {old[0]} D-0{old[1]}."
        reversals.append((words[old], words[new], way))
    files = []
    for phase in range(1, PHASES + 1):
        decisions = [f"{words[place]}.{said[place]}" for place in places if place[0] == phase]
        folder, day = f"0{phase}-part", chance.choice([*DAYS, "soon"])
        files.append(project.phase(folder, *decisions, date=day, deferred=[f"Gift wrap {phase} — Phase {phase + 1}"]))
        files.append(project.finish(folder, f"Part {phase}", requires=[f"0{phase - 1}"], files=["shop.py"], date=day))
    kept = {(old, new) for old, new, way in reversals if way == "partial"}
    return files, {(old, new) for old, new, _ in reversals} - kept


@pytest.mark.parametrize("seed", range(6))
def test_any_order_of_capture_gives_the_same_graph(project, tmp_path, seed):
    files, _ = history(project, seed)
    chance, graphs = random.Random(seed), []
    for turn in range(3):
        order = [*files, *chance.choices(files, k=5)]
        chance.shuffle(order)
        with project.palace(palace=tmp_path / f"palace-{turn}", capture_artifacts=not turn) as palace:
            for file in order if turn else ():
                palace.capture(project.root / file)
                palace.facts()
            graphs.append([replace(fact, learned_at="") for fact in palace.facts(history=True)])
    assert any(fact.predicate == "supersedes" for fact in graphs[0])
    assert graphs[0] == graphs[1] == graphs[2]


@pytest.mark.parametrize("seed", range(25))
def test_two_decisions_of_one_chain_never_stand_at_once(project, seed):
    _, pairs = history(project, seed)
    for _ in range(PHASES):
        pairs |= {(a, d) for a, b in pairs for c, d in pairs if b == c}
    with project.palace() as palace:
        for as_of in (*range(1, PHASES + 1), "2026-02-28", *DAYS, "2099-01-01", None):
            decided = [fact.object for fact in palace.facts(as_of=as_of) if fact.predicate == "decided"]
            standing = {text.removeprefix("**D-0")[5:].partition(".")[0] for text in decided}
            assert [pair for pair in pairs if standing.issuperset(pair)] == [], as_of
        assert standing == {f"The shop stocks {word}" for word in WORDS} - {old for old, _ in pairs}
        assert all((fact.valid_from or "") <= (fact.valid_to or "9") for fact in palace.facts(history=True))
