"""An invented planning history of any length, with the sizes and the spread of words of a real one."""

import itertools
import random
from pathlib import Path

import numpy as np

from phasemem.memory.ranking import meaning
from phasemem.palace.served import ServedPalace

_SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in ("a", "e", "i", "o", "u", "an", "er", "ol")]
_WORDS = [
    random.Random(n).choice(_SYLLABLES) + "".join(random.Random(-n).sample(_SYLLABLES, 2)) for n in range(1, 30_000)
]
#: Zipf's law, without the few commonest words, which a query drops.
_WEIGHTS = list(itertools.accumulate(1 / (rank + 30) for rank in range(len(_WORDS))))


def write_phase(root: Path, number: int, seed: int = 0, finished: bool = True) -> Path:
    """About 60 items: a CONTEXT, and three PLANs with their SUMMARYs. Returns the CONTEXT."""
    chance = random.Random(f"{seed}-{number}")

    def words(count: int) -> str:
        return " ".join(chance.choices(_WORDS, cum_weights=_WEIGHTS, k=count)).capitalize() + "."

    def listed(count: int, length: int) -> str:
        return "".join(f"\n  - {words(length)}" for _ in range(count))

    def earlier() -> int:
        return max(1, number - 1 - int(chance.expovariate(0.3)))

    folder = root / ".planning" / "phases" / f"{number:02}-{chance.choice(_WORDS)}"
    folder.mkdir(parents=True, exist_ok=True)
    files = [f"src/{name}.py" for name in chance.choices(_WORDS[:400], k=6)]
    decisions = "\n".join(f"- **D-{n:02}:** {words(22)} {words(14)}" for n in range(1, 13))
    context = folder / f"{number:02}-CONTEXT.md"
    context.write_text(
        f"# Phase {number}: {words(3)}\n\n<domain>\n{words(50)} As in Phase {earlier()} D-03.\n</domain>\n\n"
        f"<decisions>\n{decisions}\n</decisions>\n\n<code_context>\n{words(300)} {' '.join(files)}\n</code_context>\n\n"
        f"<deferred>\n- {words(20)}\n- {words(20)} Phase {number + 2}.\n</deferred>\n"
    )
    for plan in range(1, 4) if finished else ():
        tasks = "\n\n".join(words(60) for _ in range(12))
        (folder / f"{number:02}-0{plan}-PLAN.md").write_text(
            f"---\nfiles_modified: {files}\n---\n<objective>\n{words(30)}\n</objective>\n\n{tasks} Per D-0{plan}.\n"
        )
        (folder / f"{number:02}-0{plan}-SUMMARY.md").write_text(
            f"---\nrequires:\n  - phase: {earlier()}\nprovides:{listed(4, 12)}\nkey-decisions:{listed(5, 22)}\n"
            f"patterns-established:{listed(2, 18)}\nkey-files: {files}\n---\n# Summary\n\n**{words(20)}**\n\n"
            f"## Deviations\n\n**1. [Rule 1 - Bug] {words(6)}**\n- **Issue:** {words(30)}\n- **Fix:** {words(20)}\n"
            f"- **Files modified:** {files[plan]}\n\n## Notes\n\n{words(200)}\n"
        )
    return context


def write_history(root: Path, phases: int, seed: int = 0) -> Path:
    """The last phase has only its CONTEXT, as when it is about to be planned."""
    for number in range(1, phases + 1):
        write_phase(root, number, seed, finished=number < phases)
    (root / ".planning" / "config.json").write_text('{"phasemem": {"enabled": true}}')
    return root


def in_order(root: Path, pattern: str) -> list[Path]:
    return sorted(root.glob(f".planning/phases/*/{pattern}"), key=lambda path: int(path.name.split("-")[0]))


def trouble(number: int) -> str:
    """The same for the same number."""
    words = random.Random(f"trouble-{number}").choices(_WORDS[500:], k=14)
    return f"`pytest` failed with {words[0].capitalize()}Error: {' '.join(words[1:])}."


def add_changes(root: Path, **settings: object) -> None:
    """Every fifth phase states a reversal, every tenth has a ruling, and every other meets one of a few troubles."""
    contexts = in_order(root, "*-CONTEXT.md")
    for number, context in enumerate(contexts, 1):
        if number % 5 == 0:
            reversal = f"- **D-13:** {_WORDS[number]} goes by {_WORDS[-number]}. Supersedes Phase {number - 3} D-02."
            context.write_text(context.read_text().replace("</decisions>", f"{reversal}\n</decisions>"))
        for summary in context.parent.glob("*-01-SUMMARY.md") if number % 2 else ():
            again = f"**2. [Rule 3 - Blocking] Tests**\n- **Issue:** {trouble(number % 11)}\n- **Fix:** Ran again.\n"
            summary.write_text(summary.read_text().replace("## Notes", f"{again}\n## Notes"))
    with ServedPalace.at(root, **settings) as palace:
        for number in range(9, len(contexts), 10):
            verdict = "amended" if number % 20 == 9 else "replaced"
            ruling = {"old": f"{number - 4} D-05", "new": f"{number} D-05", "verdict": verdict, "reason": "It changed."}
            palace.apply_review([ruling], number)


def file_with_random_vectors(root: Path, **settings: object) -> int:
    """File a history without the minutes that embedding takes: time and memory do not depend on a vector's values."""
    with ServedPalace.at(root, **settings) as palace:
        view = palace.caught_up()
        space = palace.opening.to_write()
        embedder = meaning.open_embedder(space.settings.model, 600)
        assert embedder
        gists = sorted({row.gist for row in view.rows})
        chance = np.random.default_rng(0)
        centres = chance.normal(size=(200, embedder.embed(["size"]).shape[1]))
        vectors = centres[chance.integers(len(centres), size=len(gists))]
        vectors += chance.normal(size=vectors.shape)
        vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype("<f2")
        with space.ledger.transaction():
            meaning.Meaning(space, embedder).shelf.add(zip(gists, map(np.ndarray.tobytes, vectors), strict=True))
        return len(view.rows)
