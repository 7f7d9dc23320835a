"""Hostile input through a real capture and recall, in a child process under a memory cap."""

import contextlib
import gc
import json
import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

Row = tuple[str, str, bool]

MB = 2**20
MEMORY_CAP_MB = 1024
#: In the full form: the CPU time for one hostile file, and how much longer ten times the input may take.
MOST_SECONDS = 20
MOST_RATIO = 15
#: Only ends a child that hangs.
_PATIENCE_S = 900

_CONTEXT = ".planning/phases/01-hostile/01-CONTEXT.md"
_SUMMARY = ".planning/phases/01-hostile/01-01-SUMMARY.md"
_UAT = ".planning/phases/01-hostile/01-UAT.md"
_STATE = ".planning/STATE.md"
_SETTINGS = ".planning/config.json"
_DECISION = "<decisions>\n- **D-01:** "
_REVERSED = "- **D-{n}:** {a}.\n- **D-{n}a:** {b}. Supersedes D-{n}.\n"
_SOUND = "Lanterns are counted at dusk"
#: Around the hostile file: a decision that the brief must still quote, and the phase that asks for it.
_NEIGHBOURS = {
    ".planning/phases/02-lanterns/02-CONTEXT.md": f"{_DECISION}{_SOUND}\n</decisions>\n",
    ".planning/phases/03-dusk/03-CONTEXT.md": f"{_DECISION}Count lanterns per Phase 2 D-01\n</decisions>\n",
}


@dataclass(frozen=True)
class Shape:
    what: str
    path: str
    #: Makes a text of about that many characters.
    make: Callable[[int], str]
    #: Words of the refusal that is due; empty when the file must be read.
    refusal: str = ""


def _repeated(opening: str, unit: str, closing: str = "x\n") -> Callable[[int], str]:
    return lambda size: opening + unit * (size // len(unit.encode())) + closing


def _invented(opening: str, form: str, closing: str = "") -> Callable[[int], str]:
    """`form` again and again, with a new number for `{n}` and new words for `{a}` and `{b}`."""

    def make(size: int) -> str:
        def words() -> str:
            syllables = (random.choice("bdfgklmnprstvz") + random.choice("aeiou") for _ in range(24))
            return " ".join(a + b + c for a, b, c in zip(syllables, syllables, syllables, strict=True))

        count = size // len(form.format(n=100, a=words(), b=words()))
        return opening + "".join(form.format(n=n, a=words(), b=words()) for n in range(1, count + 1)) + closing

    return make


def _alias_bomb(levels: int, width: int) -> Callable[[int], str]:
    rungs = (f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * width)}]\n" for n in range(1, levels + 1))
    text = f"---\nk0: &k0 [lamp, lamp]\n{''.join(rungs)}---\n"
    return lambda _: text


def _staircase(opening: str, step: str, closing: str = "") -> Callable[[int], str]:
    return lambda size: opening + "".join("  " * n + step for n in range(int(size**0.5))) + closing


_HOSTILE = (
    Shape("a file of 6 MB", _CONTEXT, lambda _: "a" * 6 * MB, "over 5 MB"),
    Shape("YAML alias bomb, 9 by 9", _SUMMARY, _alias_bomb(9, 9), "aliases"),
    Shape("YAML alias bomb within the alias limit", _SUMMARY, _alias_bomb(24, 2), "aliases expanded"),
    Shape("YAML alias that holds itself", _SUMMARY, lambda _: "---\nprovides: &a [*a]\n---\n", "nests deeper"),
    Shape("nested YAML brackets", _SUMMARY, _repeated("---\nprovides: ", "[", "\n---\n"), "nests deeper"),
    Shape("nested YAML maps", _SUMMARY, _staircase("---\n", "key:\n", "---\n"), "nests deeper"),
    Shape("nested lists", _CONTEXT, _staircase(f"{_DECISION}Lamps\n", "- lamp\n")),
    Shape("nested lists on one line", _CONTEXT, _repeated("<decisions>\n", "- ")),
    Shape("nested quotes", _CONTEXT, _repeated("<decisions>\n", ">")),
    Shape("nested JSON settings", _SETTINGS, _repeated('{"phasemem": ', "["), "too deeply nested"),
    Shape("tables of empty cells", _CONTEXT, _repeated("", f"{'|a' * 250}\n{'|-' * 250}\n" + "|b\n" * 250 + "\n")),
    Shape("one-letter bullets", _CONTEXT, _repeated("<decisions>\n", "- a\n")),
    Shape("empty lines", _UAT, _repeated("## Gaps\n", "\n")),
    Shape("a line of one word", _CONTEXT, _repeated(_DECISION, "a")),
    Shape("a line of spaces", _CONTEXT, _repeated(f"{_DECISION}<a", " ")),
    Shape("a line of asterisks", _SUMMARY, _repeated("## Deviations\n- Lamp ", "*")),
    Shape("a line of open comments", _CONTEXT, _repeated(f"{_DECISION}Supersedes ", "<!--")),
    Shape("a line of decision ids", _CONTEXT, _repeated(_DECISION, "Phase 2 D-01..D-40, ")),
    Shape("a line of reversals", _CONTEXT, _repeated(_DECISION, "supersedes D-02 and ")),
    Shape("a line of near-credentials", _CONTEXT, _repeated(_DECISION, "sk-eyJ://a:token=password: ")),
    Shape("a line of combining marks", _CONTEXT, _repeated(f"{_DECISION}a", "\u0301\u0316")),
    Shape("a line of Han", _CONTEXT, _repeated(_DECISION, "租户")),
    Shape("a line of front matter", _SUMMARY, _repeated("---\nprovides: ", "a: 'b ", "\n---\n")),
    Shape("a line in STATE.md", _STATE, _repeated("## Decisions\n- a\n", "* ")),
)
_GROWING = (
    Shape("decisions", _CONTEXT, _invented("<decisions>\n", "- **D-{n}:** {a}. {b}.\n")),
    Shape("reversals", _CONTEXT, _invented("<decisions>\n", "- **D-{n}:** {a}. Supersedes Phase 0 D-{n}: {b}.\n")),
    Shape("reversals within a phase", _CONTEXT, _invented("<decisions>\n", _REVERSED)),
    Shape("front matter entries", _SUMMARY, _invented("---\nkey-decisions:\n", "  - {a}: {b}\n", "---\n")),
    Shape("deviations", _SUMMARY, _invented("## Deviations\n", "\n**{n}. Lamp**\n- **Issue:** {a}\n- **Fix:** {b}\n")),
    Shape("UAT gaps", _UAT, _invented("## Gaps\n", "- truth: {a}\n  status: fixed\n  fix: {b}\n")),
    Shape("table rows", _CONTEXT, _invented("<decisions>\n\n| Id | Choice |\n|-|-|\n", "| D-{n} | {a} {b} |\n")),
    Shape("entries of STATE.md", _STATE, _invented("## Decisions\n", "- [Phase 1]: {a} {b}\n")),
    Shape("words on one line", _CONTEXT, _invented(_DECISION, "{a} {b} per Phase 2 D-{n}. ")),
)


def run(scratch: Path, quick: bool, seed: int) -> list[Row]:
    names = [name for name, _ in _trials(scratch, quick)]
    variables = {key: value for key, value in os.environ.items() if not key.startswith(("PHASEMEM_", "MEMPAL"))}
    variables |= {"PHASEMEM_MODEL": "none", "PHASEMEM_HUB": "false", "PHASEMEM_HOME": str(scratch / "inputs" / "home")}
    # Address space that threads reserve and never touch would count against the cap.
    variables |= {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}
    start = "import json, runpy, sys; runpy.run_path(sys.argv[1])['_child'](*json.loads(sys.argv[2]))"
    rows: list[Row] = []
    while len(rows) < len(names):
        task = json.dumps([str(scratch / "inputs"), quick, seed, len(rows)])
        command = [sys.executable, "-c", start, __file__, task]
        try:
            done = subprocess.run(command, env=variables, capture_output=True, timeout=_PATIENCE_S)
            output, cause = done.stdout, (done.stderr.decode().splitlines() or [f"exit {done.returncode}"])[-1]
        except subprocess.TimeoutExpired as late:
            output, cause = late.stdout or b"", f"no answer in {_PATIENCE_S} s"
        rows += [tuple(json.loads(line)) for line in output.splitlines()]
        if len(rows) < len(names):
            # The trial that ended the child fails, and a new child takes the rest.
            rows.append((names[len(rows)], cause[:200], False))
    return rows


def _trials(scratch: Path, quick: bool) -> Iterator[tuple[str, Callable[[], tuple[str, bool]]]]:
    for shape in _HOSTILE:
        yield f"Hostile input: {shape.what}", partial(_withstands, scratch, shape, quick)
    for shape in _GROWING:
        yield f"Ten times the {shape.what}", partial(_grows, scratch, shape, quick)
    yield "Hostile input: peak memory", _peak_memory


def _child(scratch: str, quick: bool, seed: int, first: int) -> None:
    if os.name == "posix":
        import resource

        with contextlib.suppress(ValueError, OSError):  # macOS may not allow it.
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP_MB * MB, MEMORY_CAP_MB * MB))
    random.seed(seed)
    # Imports and compiled patterns are no part of any figure.
    for shape in _GROWING:
        _through(Path(scratch), shape, 500)
    for name, trial in list(_trials(Path(scratch), quick))[first:]:
        print(json.dumps([name, *trial()]), flush=True)


def _through(scratch: Path, shape: Shape, size: int) -> tuple[float, str]:
    """The CPU time of a capture and two recalls in a new project and palace, and the refusal if there was one."""
    from phasemem import Palace, PhasememError

    shutil.rmtree(scratch, ignore_errors=True)
    for path, text in (_NEIGHBOURS | {_CONTEXT: "# Phase 1: Lamps\n", shape.path: shape.make(size)}).items():
        (scratch / "project" / path).parent.mkdir(parents=True, exist_ok=True)
        (scratch / "project" / path).write_bytes(text.encode())
    gc.collect()
    began = time.process_time()
    try:
        with Palace(scratch / "project") as palace:
            refusals = [each.reason or "?" for each in palace.capture(phase=1) if each.outcome == "refused"]
            # The hostile file is first the question, and then among the answers.
            briefs = [palace.recall(phase) for phase in (1, 3)]
    except PhasememError as error:
        return time.process_time() - began, str(error)
    if _SOUND not in briefs[1].text or any(brief.status != "ok" for brief in briefs):
        raise AssertionError(f"the brief was not whole: {briefs[1].notes}")
    return time.process_time() - began, "; ".join(refusals)


def _withstands(scratch: Path, shape: Shape, quick: bool) -> tuple[str, bool]:
    seconds, refusal = _through(scratch, shape, MB // 32 if quick else MB)
    is_right = shape.refusal in refusal if shape.refusal else not refusal
    figure = f"{'refused' if refusal else 'read'} in {seconds:.2f} s of CPU"
    return figure if is_right else f"{figure}: {refusal}", is_right and (quick or seconds <= MOST_SECONDS)


def _grows(scratch: Path, shape: Shape, quick: bool) -> tuple[str, bool]:
    # Large enough that the cost of opening a palace does not hide the growth.
    usual = 5_000 if quick else 50_000
    runs = [[_through(scratch, shape, size) for size in (usual, 10 * usual)] for _ in range(1 if quick else 2)]
    small, large = (min(seconds for seconds, _ in column) for column in zip(*runs, strict=True))
    ratio = large / max(small, 0.001)
    is_read = not any(refusal for pair in runs for _, refusal in pair)
    figure = f"{ratio:.1f} times as long ({small:.2f} s for {usual // 1000} kB, then {large:.2f} s)"
    return figure if is_read else f"{figure}, but refused", is_read and (quick or ratio <= MOST_RATIO)


def _peak_memory() -> tuple[str, bool]:
    if os.name != "posix":
        return "not measured, and not capped, on this system", True
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (MB if sys.platform == "darwin" else 1024)
    is_capped = resource.getrlimit(resource.RLIMIT_AS)[0] == MEMORY_CAP_MB * MB
    return f"{peak} MB, " + (f"capped at {MEMORY_CAP_MB} MB" if is_capped else "not capped"), peak < MEMORY_CAP_MB
